//! What a step of the browser tells the consent gate.

use echo_arsenal::net::conduct;
use echo_cortex::{
    consent::{addresses::links_in, quote},
    tool::{Class, Conduct, Effect},
};
use echo_shared::{abridge, language::Words, secret::placeholders_in, words};
use url::Url;

use super::{Action, Arguments};

pub(super) fn of(arguments: &Arguments) -> Conduct {
    let action = arguments.action;
    let label = arguments.label.as_deref().unwrap_or_default();
    let mut conduct = match (action, &arguments.url) {
        (Action::Open, Some(url)) => {
            let class = Class::Fetch { address: url.to_string(), reads_on: false };
            conduct::reading(class, Effect::Read, "open", url)
        }
        (Action::Open, None) => Conduct::new(Class::Outward, Effect::Read, ""),
        (Action::Read | Action::Screenshot, _) => Conduct::inside(Effect::Read, label),
        (Action::Close, _) => Conduct::inside(Effect::Idempotent, label),
        (Action::Scroll | Action::Back, _) => Conduct::inside(Effect::Effect, label),
        (Action::Click | Action::Type | Action::Select | Action::Press, _) => {
            on_page(arguments, label)
        }
    };
    conduct.summary = abridge(format!("{action} {}", conduct.summary).trim_end(), 120);
    conduct.host = arguments.host();
    conduct
        .wording
        .source
        .get_or_insert(words!(en: "a page in the browser", fr: "une page dans le navigateur"));
    conduct
}

/// A grant for it covers one kind of step on one site. The step checks that the page is there.
fn on_page(arguments: &Arguments, label: &str) -> Conduct {
    let site = quote(&arguments.host().unwrap_or_default());
    let deed = |element: Words| {
        let Words { en, fr } = element;
        match arguments.action {
            Action::Click => {
                words!(en: "click {en} on the site {site}", fr: "cliquer sur {fr} sur le site {site}")
            }
            Action::Select => {
                words!(en: "choose an option in {en} on the site {site}", fr: "choisir une option dans {fr} sur le site {site}")
            }
            Action::Press => {
                words!(en: "press a key in {en} on the site {site}", fr: "appuyer sur une touche dans {fr} sur le site {site}")
            }
            _ if arguments.submit => {
                words!(en: "type into {en} and submit it, on the site {site}", fr: "écrire dans {fr} et valider, sur le site {site}")
            }
            _ => {
                words!(en: "type into {en} on the site {site}", fr: "écrire dans {fr} sur le site {site}")
            }
        }
    };
    let element = quote(label);
    let text = arguments.text.as_deref();
    let mut conduct = Conduct::new(Class::Outward, Effect::Effect, label)
        .doing(deed(words!(en: "{element}", fr: "{element}")))
        .showing(words!(en: "Text", fr: "Texte"), text);
    conduct.wording.granted = Some(deed(words!(en: "anything", fr: "n'importe quel élément")));
    conduct.coverage.action =
        format!("{}{}", arguments.action, if arguments.submit { " and submit" } else { "" });
    conduct.coverage.destinations.extend(arguments.host());
    conduct.coverage.secrets = text.into_iter().flat_map(placeholders_in).collect();
    conduct
}

/// An outline gives the links of a page's own origin as paths.
pub(super) fn links_of(outline: &str, address: &str) -> Vec<String> {
    let page = Url::parse(address).ok();
    let paths =
        outline.lines().filter_map(|line| line.rsplit(' ').next()).filter(|it| it.starts_with('/'));
    let own = paths.filter_map(|path| Some(page.as_ref()?.join(path).ok()?.into()));
    own.chain(links_in(outline).map(str::to_owned)).collect()
}
