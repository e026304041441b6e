//! Gemini's own search and maps, as a side job.

use std::collections::{BTreeMap, BTreeSet};

use echo_cortex::{
    SideJob,
    tool::{Context, Output, ToolError},
};
use echo_engine::Content;
use echo_shared::{
    draft::{Grounding, Options},
    gemini::response::{GroundingMetadata, GroundingSupport},
    level::{Level, Thinking},
};

use super::{Arguments, Kind, Period};
use crate::{
    citations::{self, Page},
    is_web,
};

const SEARCH: &str = include_str!("../../prompts/search.md");
const PLACES: &str = include_str!("../../prompts/places.md");
const MOST_SOURCES: usize = 20;

pub(super) async fn search(context: &Context, search: &Arguments) -> Result<Output, ToolError> {
    let (instruction, grounding) = match search.kind {
        Kind::Places => (PLACES, Grounding::Maps),
        _ => (SEARCH, Grounding::Search),
    };
    // Maps gives routes from Gemini 4 on, which the light level is not.
    let level = if search.from.is_some() { Level::Apollo } else { Level::Zephyr };
    let job = SideJob {
        level: level.min(context.levels.highest),
        thinking: Thinking::Low,
        instruction,
        input: Content::user_text(request(context, search)),
        options: Options { grounding: Some(grounding), ..Options::default() },
    };
    let step = context.scope.ask(job).await.map_err(|error| ToolError(error.message))?;
    let GroundingMetadata { grounding_chunks, grounding_supports } =
        step.grounding.unwrap_or_default();
    let (mut chunks, mut pages) = (Vec::new(), Vec::new());
    for (index, chunk) in grounding_chunks.into_iter().enumerate().take(MOST_SOURCES) {
        if let Some(url) = chunk.web.uri.parse().ok().filter(is_web) {
            let backed =
                grounding_supports.iter().find(|it| it.grounding_chunk_indices.contains(&index));
            let snippet = backed.map(|support| support.segment.text.clone()).unwrap_or_default();
            chunks.push(index);
            pages.push(Page { url, title: chunk.web.title, snippet });
        }
    }
    // What the model wrote without a source is its memory, and no result.
    if pages.is_empty() {
        return Ok(Output::text("Nothing was found. Try other words."));
    }
    let sources = citations::number(context, pages).await?;
    let numbers = chunks.into_iter().zip(sources.iter().map(|source| source.number)).collect();
    let mut text = with_numbers(&step.content.text(), &grounding_supports, &numbers) + "\n";
    for source in &sources {
        text += &format!("\n[{}] {} {}", source.number, source.title, source.url);
    }
    Ok(Output { exhibits: sources.into_iter().map(Into::into).collect(), ..Output::text(text) })
}

fn request(context: &Context, Arguments { query, kind, period, from }: &Arguments) -> String {
    let wanted = match kind {
        Kind::Web | Kind::Places => "",
        Kind::News => "\nWanted: news.",
        Kind::Science => "\nWanted: scientific papers.",
        Kind::Images => "\nWanted: pages with pictures of it.",
    };
    let since = match period {
        None => "",
        Some(Period::Day) => "\nOnly from the last day.",
        Some(Period::Week) => "\nOnly from the last week.",
        Some(Period::Month) => "\nOnly from the last month.",
        Some(Period::Year) => "\nOnly from the last year.",
    };
    let today = context.scope.store().world().now().strftime("%F");
    let route = from.as_ref().map(|from| format!("the route from {from} to ")).unwrap_or_default();
    format!("Today: {today}{wanted}{since}\nQuery: {route}{query}")
}

/// Puts `[n]` after each passage that a source backs. The passage is found by its text, since
/// Gemini's offsets count within parts, which have been joined.
fn with_numbers(
    text: &str,
    supports: &[GroundingSupport],
    numbers: &BTreeMap<usize, u32>,
) -> String {
    let mut marks: BTreeMap<usize, BTreeSet<u32>> = BTreeMap::new();
    for GroundingSupport { segment, grounding_chunk_indices } in supports {
        if let Some(start) = text.find(&segment.text).filter(|_| !segment.text.is_empty()) {
            let cited = grounding_chunk_indices.iter().filter_map(|index| numbers.get(index));
            marks.entry(start + segment.text.len()).or_default().extend(cited);
        }
    }
    let (mut marked, mut done) = (String::new(), 0);
    for (end, cited) in marks {
        marked += &text[done..end];
        marked.extend(cited.iter().map(|number| format!(" [{number}]")));
        done = end;
    }
    marked + &text[done..]
}
