//! `echod verify`.

use std::process::ExitCode;

use echo_shared::say;
use echo_store::{Access, verify::Report};

use crate::{app::open_store, settings::Settings};

pub async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let store = open_store(settings, Access::Beside, None)?;
    let Report { messages, parts, erased_parts, files, faults } = store.verify().await?;
    let language = settings.language();
    let checked = say!(language,
        en: "Checked {messages} messages, {parts} parts ({erased_parts} erased) and {files} files.",
        fr: "Vérifié : {messages} messages, {parts} parties ({erased_parts} effacées) et {files} fichiers.");
    println!("{checked}");
    if faults.is_empty() {
        println!(
            "{}",
            say!(language, en: "Every chain holds.", fr: "Toutes les chaînes tiennent.")
        );
        return Ok(ExitCode::SUCCESS);
    }
    faults.iter().for_each(|fault| println!("✗ {fault}"));
    let advice = say!(language,
        en: "The store has changed since it was sealed. Restore it from a backup.",
        fr: "Les données ont changé depuis leur scellement. Restaurez une sauvegarde.");
    println!("{advice}");
    Ok(ExitCode::FAILURE)
}
