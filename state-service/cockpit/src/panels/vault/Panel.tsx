import { useQuery } from "@tanstack/react-query";
import { KeyRound, LockKeyhole, Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { api, body, byName, type Schema, useAction } from "@/api";
import { ago, splitList } from "@/format";
import { t } from "@/i18n";
import {
  Badge,
  Button,
  DeleteButton,
  Empty,
  Field,
  Fold,
  FormDialog,
  IconButton,
  List,
  Loaded,
  Row,
  Section,
  Select,
} from "@/ui";
import { ChatLink } from "@/ui/ChatLink";
import { type Stored, storeSecret, Traces } from "./Traces";

type Secret = Schema<"SecretView">;

export default function Vault() {
  const vault = useQuery({ queryKey: ["vault"], queryFn: () => body(api.GET("/api/vault")) });
  const [edited, setEdited] = useState<Partial<Secret>>();
  const [stored, setStored] = useState<Stored>();
  return (
    <Section
      hint={t({
        en: "A value goes only to the hosts that you name. Nobody can read it back, not even you.",
        fr: "Une valeur ne part que vers les hôtes indiqués. Personne ne peut la relire, pas même vous.",
      })}
      action={
        <Button icon={Plus} onClick={() => setEdited({})}>
          {t({ en: "Add", fr: "Ajouter" })}
        </Button>
      }
    >
      {stored && <Traces stored={stored} />}
      <Loaded query={vault}>
        {({ secrets }) =>
          secrets.length === 0 ? (
            <Empty icon={LockKeyhole} title={t({ en: "No secret yet", fr: "Aucun secret" })}>
              {t({
                en: "Store a token here rather than in a chat, then ask ECHO to use it by name.",
                fr: "Rangez un jeton ici plutôt que dans une discussion, puis demandez à ECHO de l’utiliser par son nom.",
              })}
            </Empty>
          ) : (
            <List>
              {secrets.map((secret) => (
                <SecretRow key={secret.name} secret={secret} onEdit={() => setEdited(secret)} />
              ))}
            </List>
          )
        }
      </Loaded>
      {edited && (
        <SecretForm secret={edited} onStored={setStored} onClose={() => setEdited(undefined)} />
      )}
    </Section>
  );
}

function SecretRow({ secret, onEdit }: { secret: Secret; onEdit: () => void }) {
  const { name, description, hosts } = secret;
  const remove = useAction(() => api.DELETE("/api/vault/{name}", byName(name)), {
    refresh: ["vault"],
  });
  const question = {
    title: t({ en: `Delete ${name}?`, fr: `Supprimer ${name} ?` }),
    text: t({ en: "Its value cannot be recovered.", fr: "Sa valeur sera perdue." }),
    action: t({ en: "Delete", fr: "Supprimer" }),
  };
  return (
    <Row
      icon={KeyRound}
      title={<code>{name}</code>}
      detail={[description, hosts.join(", ")].filter(Boolean).join(" · ")}
      actions={
        <>
          <IconButton
            icon={Pencil}
            label={t({ en: "Replace", fr: "Remplacer" })}
            onClick={onEdit}
          />
          <DeleteButton question={question} deletion={remove} />
        </>
      }
    >
      <Fold summary={t({ en: "Uses", fr: "Utilisations" })}>
        <Uses name={name} />
      </Fold>
    </Row>
  );
}

function Uses({ name }: { name: string }) {
  const log = useQuery({
    queryKey: ["vault", name],
    queryFn: () => body(api.GET("/api/vault/{name}/uses", byName(name))),
  });
  return (
    <Loaded query={log}>
      {({ uses }) =>
        uses.length === 0 ? (
          <p className="hint">{t({ en: "Never used.", fr: "Jamais utilisé." })}</p>
        ) : (
          uses.map(({ allowed, host, tool, at, chat }, index) => (
            <div key={index} className="row hint">
              <Badge tone={allowed ? "good" : "danger"}>
                {allowed ? t({ en: "Sent", fr: "Envoyé" }) : t({ en: "Withheld", fr: "Retenu" })}
              </Badge>
              <span className="grow truncate">
                {host} · {tool}
              </span>
              <ChatLink chat={chat}>{ago(at)}</ChatLink>
            </div>
          ))
        )
      }
    </Loaded>
  );
}

interface SecretFormProps {
  secret: Partial<Secret>;
  onStored: (stored: Stored) => void;
  onClose: () => void;
}

function SecretForm({ secret, onStored, onClose }: SecretFormProps) {
  async function save(field: (name: string) => string) {
    const entry = {
      value: field("value"),
      hosts: splitList(field("hosts")),
      description: field("description"),
      allow_reads: field("reads") === "allowed",
    };
    onStored(await storeSecret(field("name").trim(), entry));
  }
  const title = secret.name
    ? t({ en: "Replace a secret", fr: "Remplacer un secret" })
    : t({ en: "New secret", fr: "Nouveau secret" });
  return (
    <FormDialog title={title} onSubmit={save} onClose={onClose}>
      <Field
        name="name"
        label={t({ en: "Name", fr: "Nom" })}
        placeholder="GITHUB_TOKEN"
        defaultValue={secret.name}
        readOnly={secret.name !== undefined}
        required
      />
      <Field
        name="value"
        label={t({ en: "Value", fr: "Valeur" })}
        type="password"
        autoComplete="new-password"
        required
      />
      <Field
        name="hosts"
        label={t({ en: "Hosts that may receive it", fr: "Hôtes qui peuvent la recevoir" })}
        placeholder="api.github.com, *.example.org"
        defaultValue={secret.hosts?.join(", ")}
        required
      />
      <Field
        name="description"
        label={t({ en: "What it is for", fr: "À quoi il sert" })}
        hint={t({ en: "The model reads this.", fr: "Le modèle lit ce texte." })}
        defaultValue={secret.description}
      />
      <Select
        name="reads"
        label={t({ en: "Reading with it", fr: "Lire avec ce secret" })}
        hint={t({
          en: "This is about reading only, not about sending or changing anything.",
          fr: "Cela ne concerne que la lecture, pas les envois ni les modifications.",
        })}
      >
        <option value="asked">
          {t({ en: "Ask me when in doubt", fr: "Me demander en cas de doute" })}
        </option>
        <option value="allowed">{t({ en: "Always allow", fr: "Toujours autoriser" })}</option>
      </Select>
    </FormDialog>
  );
}
