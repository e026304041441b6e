import { Upload } from "lucide-react";
import { useRef } from "react";
import { Button } from "./Button";

interface PickFileProps {
  label: string;
  accept?: string;
  isBusy: boolean;
  onPick: (file: File) => void;
}

export function PickFile({ label, accept, isBusy, onPick }: PickFileProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} isBusy={isBusy} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <input
        ref={input}
        type="file"
        accept={accept}
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onPick(file);
          target.value = "";
        }}
      />
    </>
  );
}
