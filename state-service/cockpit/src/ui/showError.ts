/** Sonner adds a style element as it loads, which the policy of the visuals' viewer refuses. */
export async function showError(message: string) {
  const { toast } = await import("sonner");
  toast.error(message);
}
