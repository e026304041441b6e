//! What a call of a service's function tells the consent gate.

use echo_cortex::{
    consent::{addresses::host_of, labelled_arguments, quote, quote_all},
    tool::{Class, Conduct, Effect},
};
use echo_shared::{abridge, language::Words, words};
use rmcp::model::JsonObject;

use crate::{Marks, arguments::Reading};

/// How a grant's action starts, for the functions of this service.
pub(crate) fn action_prefix(service: &str) -> String {
    format!("{service}: ")
}

pub(crate) fn source(service: &str) -> Words {
    let service = quote(service);
    words!(en: "what the service {service} sent", fr: "ce que le service {service} a envoyé")
}

pub(crate) fn of_call(
    service: &str,
    function: &str,
    arguments: &JsonObject,
    marks: Marks,
) -> Conduct {
    let Reading { mut destinations, files, options, links, addresses } = Reading::of(arguments);
    let summary = format!("{service}: {}", abridge(function, 80));
    let mut conduct =
        Conduct::new(Class::Outward, Effect::Effect, summary).reading(source(service));
    conduct.host = Some(service.to_owned());
    conduct.coverage.action = action_prefix(service) + function;
    if marks.read_only {
        let addresses = if marks.open_world { addresses } else { Vec::new() };
        let reached = |address: &String| match address.contains('@') && !address.contains('/') {
            true => address.to_lowercase(),
            false => host_of(address).unwrap_or_else(|| address.clone()),
        };
        destinations = addresses.iter().map(reached).collect();
        conduct.class = Class::ServiceRead { addresses };
        conduct.effect = Effect::Read;
    } else {
        conduct.class = if marks.destructive { Class::Destructive } else { Class::Outward };
        conduct.coverage.files = files;
        conduct.coverage.options = options;
        conduct.links = links;
    }
    // In `https://bank.example@evil.test`, a reader takes the wrong name for the host.
    let disguised = destinations.iter().filter(|it| it.contains("://") && it.contains('@'));
    let hosts = Vec::from_iter(disguised.filter_map(|it| host_of(it)));
    conduct.wording.deed = Some(deed(
        service,
        function,
        &quote_all(hosts.iter().chain(&destinations)),
        &conduct.class,
    ));
    conduct.wording.details = labelled_arguments(arguments);
    conduct.coverage.destinations = destinations;
    conduct
}

fn deed(service: &str, function: &str, destinations: &str, class: &Class) -> Words {
    let (service, function) = (quote(service), quote(function));
    let mut deed = words!(en: "use {function} of your service {service}", fr: "utiliser {function} de votre service {service}");
    if !destinations.is_empty() {
        deed.en += &format!(", towards {destinations}");
        deed.fr += &format!(", vers {destinations}");
    }
    if *class == Class::Destructive {
        deed.en += ", which may delete or overwrite something";
        deed.fr += ", ce qui peut supprimer ou écraser quelque chose";
    }
    deed
}

/// ECHO's own functions stay inside it.
pub(crate) fn of_native_call(function: &str, arguments: &JsonObject) -> Conduct {
    let summary = format!("{}: {}", crate::native::NAME, abridge(function, 80));
    let mut conduct = match function {
        "add_memory" => {
            let text =
                arguments.get("text").and_then(|text| text.as_str()).unwrap_or_default().to_owned();
            Conduct::new(
                Class::Memory { text, is_axiom: false, touches_another: false },
                Effect::Effect,
                summary,
            )
        }
        "add_file" => Conduct::inside(Effect::Effect, summary),
        _ => Conduct::inside(Effect::Read, summary),
    };
    conduct.host = Some(crate::native::NAME.to_owned());
    conduct.reading(words!(en: "one of your files", fr: "un de vos fichiers"))
}
