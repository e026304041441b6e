/** A source and two wave fronts, which pulse while ECHO works. */
export const Logo = ({ size = 24, isActive }: { size?: number; isActive?: boolean }) => (
  <svg
    className={isActive ? "logo active" : "logo"}
    width={size}
    height={size}
    viewBox="0 0 24 24"
    aria-hidden="true"
  >
    <circle cx="5.5" cy="12" r="2.5" />
    <path d="M11 6.5a7.8 7.8 0 0 1 0 11" />
    <path d="M16.2 3.4a13.7 13.7 0 0 1 0 17.2" />
  </svg>
);
