//! `echod verify`.

use std::process::ExitCode;

use clap::Args;
use echo_shared::say;
use echo_store::{
    Access,
    verify::{self, Authenticity, Report},
};

use crate::{app::open_store, settings::Settings, storage};

#[derive(Args)]
pub struct Options {
    /// First take the chats as they now stand, when what they have lost cannot be restored
    #[arg(long)]
    accept: bool,
}

pub async fn run(settings: &Settings, options: Options) -> anyhow::Result<ExitCode> {
    if options.accept {
        open_store(settings, Access::Beside, None)?.accept_history().await?;
    }
    check(settings)
}

/// Blocks.
pub fn check(settings: &Settings) -> anyhow::Result<ExitCode> {
    let report = verify::verify(&storage::options(settings, Access::Beside, None)?)?;
    let Report { messages, parts, erased_parts, files, authenticity, faults } = report;
    let language = settings.language();
    let checked = say!(language,
        en: "Checked {messages} messages, {parts} parts ({erased_parts} erased) and {files} files.",
        fr: "Vérifié : {messages} messages, {parts} parties ({erased_parts} effacées) et {files} fichiers.");
    println!("{checked}");
    if let Some(scope) = scope(settings, authenticity)? {
        println!("{scope}");
    }
    if faults.is_empty() {
        println!(
            "{}",
            say!(language, en: "Every chain holds.", fr: "Toutes les chaînes tiennent.")
        );
        return Ok(ExitCode::SUCCESS);
    }
    faults.iter().for_each(|fault| println!("✗ {fault}"));
    let advice = say!(language,
        en: "The store has changed since it was sealed. Restore it from a backup. If there is none, \
             delete the damaged chats and files, then run `echod verify --accept`.",
        fr: "Les données ont changé depuis leur scellement. Restaurez une sauvegarde. À défaut, \
             supprimez les discussions et fichiers endommagés, puis lancez `echod verify --accept`.");
    println!("{advice}");
    Ok(ExitCode::FAILURE)
}

/// What the master key let the check cover, and what it left out.
fn scope(settings: &Settings, authenticity: Authenticity) -> anyhow::Result<Option<String>> {
    const TIME: &str = "%F %R UTC";
    let language = settings.language();
    Ok(Some(match authenticity {
        Authenticity::Broken => return Ok(None),
        Authenticity::Since(time) => {
            let time = time.strftime(TIME);
            say!(language,
                en: "Compared the chats with the record that ECHO has authenticated since {time}.",
                fr: "Discussions comparées au relevé qu'ECHO authentifie depuis le {time}.")
        }
        Authenticity::KeyLost(time) => {
            let time = time.strftime(TIME);
            say!(language,
                en: "! ECHO went on without its earlier master key on {time}. Could not check \
                     whether a chat was rewritten, or removed with its record, before then.",
                fr: "! ECHO a continué sans son ancienne clé maîtresse le {time}. Impossible de vérifier \
                     si une discussion a été réécrite, ou retirée avec son relevé, avant cette date.")
        }
        Authenticity::KeyMissing => {
            let key = settings.master_key_file()?;
            let key = key.display();
            say!(language,
                en: "! The master key of this store is not in {key}. Could not check whether a chat \
                     was rewritten, or shortened or removed along with its record. Put that key \
                     back, and verify again.",
                fr: "! La clé maîtresse de ces données n'est pas dans {key}. Impossible de vérifier si \
                     une discussion a été réécrite, ou raccourcie ou retirée avec son relevé. Remettez \
                     cette clé, puis vérifiez de nouveau.")
        }
        Authenticity::NotYet => say!(language,
            en: "! The master key does not authenticate these chats yet: it will from the next start \
                 of echod. Could not check whether a chat was rewritten, shortened or removed.",
            fr: "! La clé maîtresse n'authentifie pas encore ces discussions : elle le fera au prochain \
                 démarrage d'echod. Impossible de vérifier si l'une a été réécrite, raccourcie ou retirée."),
    }))
}
