import { useMutation } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { t } from "@/i18n";
import { Button } from "./Button";
import { Notice } from "./states";

interface Labels {
  label: string;
  hint?: ReactNode;
}

type Control = (ids: { id: string; "aria-describedby"?: string }) => ReactNode;

function Labelled({ label, hint, children }: Labels & { children: Control }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export const Field = ({ label, hint, ...rest }: Labels & ComponentProps<"input">) => (
  <Labelled label={label} hint={hint}>
    {(ids) => <input className="input" autoComplete="off" {...ids} {...rest} />}
  </Labelled>
);

export const TextArea = ({ label, hint, ...rest }: Labels & ComponentProps<"textarea">) => (
  <Labelled label={label} hint={hint}>
    {(ids) => <textarea className="input" rows={4} {...ids} {...rest} />}
  </Labelled>
);

export const Select = ({ label, hint, ...rest }: Labels & ComponentProps<"select">) => (
  <Labelled label={label} hint={hint}>
    {(ids) => <select className="input" {...ids} {...rest} />}
  </Labelled>
);

interface Choice<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

export const SearchBox = ({ label, value, onChange }: Choice<string>) => (
  <div className="search-box">
    <Search />
    <input
      className="input"
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  </div>
);

/** One choice among a few, all in sight. */
export function Segmented<Value extends string>(
  props: Choice<Value> & { options: [value: Value, label: string][] },
) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={props.label}>
      {props.options.map(([value, label]) => (
        <label key={value}>
          <input
            className="covering"
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </div>
  );
}

export interface FormProps {
  /** The button's label. */
  submit?: string;
  /** `field(name)` is the value of that control. What this throws is shown in the form. */
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  onCancel?: () => void;
  children?: ReactNode;
}

export function Form({ submit, onSubmit, onCancel, children }: FormProps) {
  const sending = useMutation({
    mutationFn: (data: FormData) => onSubmit((name) => String(data.get(name) ?? "")),
    gcTime: 0,
  });
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        sending.mutate(new FormData(event.currentTarget));
      }}
    >
      {children}
      {sending.error && <Notice tone="danger">{sending.error.message}</Notice>}
      <div className="form-buttons">
        {onCancel && <Button onClick={onCancel}>{t({ en: "Cancel", fr: "Annuler" })}</Button>}
        <Button type="submit" variant="primary" isBusy={sending.isPending}>
          {submit ?? t({ en: "Save", fr: "Enregistrer" })}
        </Button>
      </div>
    </form>
  );
}
