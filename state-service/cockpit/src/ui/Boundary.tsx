import { Component, type ReactNode, Suspense } from "react";
import { t } from "@/i18n";
import { Button } from "./Button";
import { Notice, Skeleton } from "./states";

interface Props {
  children: ReactNode;
  /** What stands for the children while they load. */
  fallback?: ReactNode;
}

/** Waits for what loads on demand, and keeps a failure inside it from blanking the page. */
export class Boundary extends Component<Props, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { children, fallback = <Skeleton /> } = this.props;
    if (!this.state.error) return <Suspense fallback={fallback}>{children}</Suspense>;
    const reload = (
      <Button onClick={() => location.reload()}>{t({ en: "Reload", fr: "Recharger" })}</Button>
    );
    return (
      <Notice tone="danger" action={reload}>
        {t({ en: "This could not be shown: ", fr: "Ceci n’a pas pu être affiché : " })}
        {this.state.error.message}
      </Notice>
    );
  }
}
