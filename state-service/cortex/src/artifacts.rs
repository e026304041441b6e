//! The artifacts and fixed words that the state service gives the model.

use echo_shared::{VERSION, aec::Artifact, draft::Setting, level::Level};

pub(crate) const CONTINUE: &str = "Ta réponse a été interrompue. Reprends exactement où elle \
    s'arrête, sans rien répéter ni annoncer : la suite y sera accolée telle quelle.";

pub(crate) fn model(current: Level, origin: Level) -> String {
    Artifact::new("AEC_modele")
        .field("modele_actuel", current)
        .field("modele_origine", origin)
        .field("framework_version", VERSION)
        .to_string()
}

pub(crate) fn time(setting: &Setting, turn: u32) -> Artifact {
    Artifact::new("AEC_temporalite")
        .attribute("fuseau", &setting.time_zone)
        .field("horodatage", &setting.local_time)
        .field("tour_conversation", turn)
}

/// The directive of a first turn, or of the first turn after an upgrade.
pub(crate) fn introduction(turn: u32, last_version: Option<&str>) -> Option<Artifact> {
    let text = match last_version {
        Some(VERSION) => return None,
        Some(old) => format!(
            "ECHO est passé de la version {old} à la version {VERSION}. Dis-le en une phrase, puis réponds."
        ),
        None if turn == 1 => format!(
            "Premier tour. Présente-toi en une phrase (Écho, version {VERSION}, `!help` pour l'aide), \
             sauf si un format de réponse est imposé, puis réponds."
        ),
        None => return None,
    };
    Some(Artifact::directive(&text))
}

pub(crate) fn effects_already_run(effects: &[String]) -> Artifact {
    Artifact::directive(&format!(
        "L'utilisateur redemande cette réponse. Une tentative précédente a déjà lancé les actions \
         suivantes, qui ne sont pas annulées. Ne les refais pas sans son accord.\n- {}",
        effects.join("\n- ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_introduction_comes_on_a_first_turn_or_after_an_upgrade() {
        assert!(introduction(1, None).is_some());
        assert!(introduction(2, None).is_none() && introduction(2, Some(VERSION)).is_none());
        assert!(introduction(9, Some("0.0.1")).unwrap().to_string().contains("0.0.1"));
    }
}
