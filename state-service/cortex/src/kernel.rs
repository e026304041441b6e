//! The Kernel: the standing instructions that open every request.

const NEEDS: &str = "<!-- needs:";

/// Markdown. A line that ends in `<!-- needs: tool -->` is sent only where that tool is.
#[derive(Debug, Clone)]
pub struct Kernel {
    pub full: String,
    /// For small windows.
    pub short: String,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            full: include_str!("../prompts/kernel.md").to_owned(),
            short: include_str!("../prompts/kernel-short.md").to_owned(),
        }
    }
}

impl Kernel {
    pub(crate) fn text(&self, is_short: bool, has_tool: impl Fn(&str) -> bool) -> String {
        let source = if is_short { &self.short } else { &self.full };
        let lines = source.lines().filter_map(|line| {
            let mark = line.trim_end().strip_suffix("-->").and_then(|line| line.rsplit_once(NEEDS));
            match mark {
                Some((text, tool)) => has_tool(tool.trim()).then(|| text.trim_end()),
                None => Some(line),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_names_a_tool_only_where_that_tool_exists() {
        let tools_named = |text: String| -> Vec<String> {
            let is_tool_name = |word: &&str| {
                word.contains('_')
                    && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            };
            text.split('`').filter(is_tool_name).map(str::to_owned).collect()
        };
        let kernel = Kernel::default();
        assert_eq!(tools_named(kernel.text(true, |_| false)), [""; 0]);
        assert_eq!(tools_named(kernel.text(false, |_| false)), [""; 0]);
        assert_eq!(tools_named(kernel.text(false, |tool| tool == "save_memory")), ["save_memory"]);
        assert!(!kernel.text(false, |_| true).contains("<!--"));
    }
}
