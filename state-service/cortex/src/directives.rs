//! The commands that the model answers. Each puts a directive before the message that it opens.

use echo_shared::{
    aec::Artifact,
    draft::{Draft, Role},
};

const SUMMARY: &str = "L'utilisateur demande un résumé de cette discussion, ou du sujet qu'il \
    précise. Donne le but, ce qui est établi ou décidé, ce qui a été fait et ce qui reste ouvert. \
    Garde les noms et les chiffres exacts, et n'ajoute rien de neuf.";

const PLAN: &str = "Pour ce message, conçois sans réaliser. Renseigne-toi s'il le faut, puis \
    propose un plan : le but, les étapes, le point le plus risqué, et comment vérifier le \
    résultat. Ne modifie et n'envoie rien d'autre, et attends l'accord de l'utilisateur.";

const GOAL: &str = "Ce message fixe un but à atteindre sans aide. Dis à quoi tu reconnaîtras \
    qu'il est atteint, puis travaille jusqu'à l'avoir vérifié. Tranche toi-même les détails, et \
    signale ces choix à la fin. Les accords qu'ECHO exige restent dus. Si tu es bloquée, dis ce \
    qui est fait et ce qui manque.";

const WRITER: &str = "Mode Rédacteur, qui remplace tout autre mode et dure jusqu'à `!persona`. \
    Écris et corrige des textes prêts à servir, dans la voix de l'utilisateur et pour leur \
    lecteur. Livre le texte d'abord, sans préambule, et marque ce qui manque au lieu de l'inventer.";

const COACH: &str = "Mode Coach, qui remplace tout autre mode et dure jusqu'à `!persona`. Aide \
    l'utilisateur à trouver sa propre réponse : une question à la fois, reformule ce que tu \
    entends, relève les contradictions, et termine sur un prochain pas qu'il choisit.";

const TEACHER: &str = "Mode Prof, qui remplace tout autre mode et dure jusqu'à `!persona`. Pars \
    de ce que l'utilisateur sait déjà. Explique une notion à la fois, avec un exemple, puis \
    vérifie par une question ou un exercice. Donne un indice avant de donner la solution.";

const PERSONA: &str = "Les modes Rédacteur, Coach et Prof prennent fin. Reprends ta manière \
    habituelle, et dis-le en une phrase.";

/// For the command that is the first word of the newest message.
pub(crate) fn asked_for(draft: &Draft) -> Option<Artifact> {
    let newest = draft.messages.last().filter(|message| message.role == Role::User)?;
    let command = newest.text.split_whitespace().next()?.strip_prefix('!')?;
    let text = match command.trim_end_matches([':', ',', '.']).to_lowercase().as_str() {
        "summary" | "résumé" | "resume" => SUMMARY,
        "plan" => PLAN,
        "goal" | "objectif" => GOAL,
        "writer" | "rédacteur" | "redacteur" => WRITER,
        "coach" => COACH,
        "teacher" | "prof" => TEACHER,
        "persona" => PERSONA,
        _ => return None,
    };
    Some(Artifact::directive(text))
}
