//! `echod backup`, `echod restore`, and what `echod doctor` says of backups.

use std::{path::PathBuf, process::ExitCode};

use anyhow::bail;
use clap::Args;
use echo_shared::say;
use echo_store::{Access, StoreError, backup};
use jiff::SignedDuration;

use super::doctor::Findings;
use crate::{
    app, owner_key, recall,
    settings::Settings,
    storage::{self, Series},
    world,
};

/// A daily backup that is older than this has been missed.
const LATE: SignedDuration = SignedDuration::from_hours(48);

#[derive(Args)]
pub struct BackupOptions {
    /// The backup is a new, dated folder inside this one [default: ECHO_BACKUP_DIR]
    folder: Option<PathBuf>,
}

#[derive(Args)]
pub struct RestoreOptions {
    /// A backup, or a folder of backups, of which the newest is taken
    backup: PathBuf,
}

pub fn backup(settings: &Settings, options: BackupOptions) -> anyhow::Result<ExitCode> {
    let language = settings.language();
    let Some(folder) = options.folder.or(settings.storage.backup_dir.clone()) else {
        bail!(say!(language,
            en: "name a folder, as in `echod backup FOLDER`, or set ECHO_BACKUP_DIR",
            fr: "nommez un dossier, comme dans `echod backup DOSSIER`, ou réglez ECHO_BACKUP_DIR"));
    };
    let (backup, made) = Series::ByHand.add(settings, &folder)?;
    let key = settings.master_key_file()?;
    let (backup, key) = (backup.display(), key.display());
    let (megabytes, files) = (made.database_bytes as f64 / 1e6, made.files);
    let summary = say!(language,
        en: "Backed up to {backup}: the database ({megabytes:.1} MB) and {files} files.\n\
             The master key and the owner's key are left out. Keep a copy of {key} somewhere else: \
             without it, stored secrets are lost.",
        fr: "Sauvegardé dans {backup} : la base ({megabytes:.1} Mo) et {files} fichiers.\n\
             La clé maîtresse et celle du propriétaire n'y sont pas. Gardez ailleurs une copie de \
             {key} : sans elle, les secrets sont perdus.");
    println!("{summary}");
    for folder in made.unsettled.iter().map(|folder| folder.display()) {
        let warning = say!(language,
            en: "{folder} was being written all along: its files may be of different moments.",
            fr: "{folder} a changé sans arrêt : ses fichiers peuvent dater d'instants différents.");
        println!("! {warning}");
    }
    for fault in &made.left_out {
        println!("✗ {}", say!(language, en: "Left out: {fault}", fr: "Non sauvegardé : {fault}"));
    }
    for file in &made.damaged {
        let fault = say!(language,
            en: "Damaged: the bytes of {file} no longer match their digest. It was copied as it is. \
                 Keep your older backups: one may have it whole.",
            fr: "Endommagé : les octets de {file} ne correspondent plus à leur empreinte. Il est copié \
                 tel quel. Gardez vos anciennes sauvegardes : l'une l'a peut-être intact.");
        println!("✗ {fault}");
    }
    Ok(if made.is_whole() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub async fn restore(settings: &Settings, options: RestoreOptions) -> anyhow::Result<ExitCode> {
    let source = storage::newest(&options.backup).map_or(options.backup, |(_, newest)| newest);
    let target = storage::options(settings, Access::Serve, None)?;
    let mut may_stay = vec![owner_key::path(settings)?, recall::model_cache(settings)?];
    may_stay.extend(settings.storage.backup_dir.clone());
    let created = backup::restore(&source, &target, &may_stay)?.created;

    let (language, created) = (settings.language(), created.strftime("%F %R UTC"));
    let (source, folder) = (source.display(), target.folder.display());
    let restored = say!(language,
        en: "Restored {source}, of {created}, into {folder}.",
        fr: "{source}, du {created}, est restaurée dans {folder}.");
    println!("{restored}");
    let store = app::open_store(settings, Access::Beside, None)?;
    match store.read(|db| db.check_master_key()).await {
        Err(StoreError::WrongMasterKey(key)) => {
            let key = key.display();
            let advice = say!(language,
                en: "A backup holds no master key. Before you start echod, put yours back as {key}, \
                     or give the secrets up with `echod rotate-key --discard-unreadable`.",
                fr: "Une sauvegarde ne contient pas la clé maîtresse. Avant de lancer echod, remettez \
                     la vôtre dans {key}, ou renoncez aux secrets avec `echod rotate-key --discard-unreadable`.");
            println!("! {advice}");
        }
        checked => _ = checked?,
    }
    super::verify::check(settings)
}

pub fn check(settings: &Settings, findings: &mut Findings) {
    let language = findings.language;
    let Some(folder) = &settings.storage.backup_dir else {
        return findings.warning(say!(language,
            en: "No backup is made. Set ECHO_BACKUP_DIR for a daily one, or run `echod backup FOLDER`.",
            fr: "Aucune sauvegarde n'est faite. Réglez ECHO_BACKUP_DIR pour en avoir une par jour, ou lancez `echod backup DOSSIER`."));
    };
    let recent =
        storage::newest(folder).filter(|(at, _)| world::system().now().duration_since(*at) < LATE);
    let folder = folder.display();
    match recent.as_ref().map(|(_, backup)| backup.display()) {
        Some(backup) => findings.good(say!(language,
            en: "The newest backup is {backup}.",
            fr: "La dernière sauvegarde est {backup}.")),
        None => findings.warning(say!(language,
            en: "{folder} has no backup of the last two days. A running echod makes one a day.",
            fr: "{folder} n'a aucune sauvegarde de moins de deux jours. Tant qu'il tourne, echod en fait une par jour.")),
    }
}
