//! Ends an answer at a client's stop sequence, wherever the pieces are cut.

pub(super) struct Stops<'a> {
    sequences: &'a [String],
    held: String,
    pub is_reached: bool,
}

impl<'a> Stops<'a> {
    pub fn new(sequences: &'a [String]) -> Self {
        Self { sequences, held: String::new(), is_reached: false }
    }

    /// The text that can no longer be part of a stop sequence.
    pub fn push(&mut self, piece: &str) -> String {
        self.held += piece;
        let sequences = || self.sequences.iter().filter(|sequence| !sequence.is_empty());
        if let Some(at) = sequences().filter_map(|sequence| self.held.find(sequence)).min() {
            self.is_reached = true;
            self.held.truncate(at);
            return self.finish();
        }
        let may_start = |at: &usize| sequences().any(|stop| stop.starts_with(&self.held[*at..]));
        let undecided = self.held.char_indices().map(|(at, _)| at).find(may_start);
        self.held.drain(..undecided.unwrap_or(self.held.len())).collect()
    }

    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_is_found_across_pieces_and_a_false_start_is_released() {
        let sequences = ["END".to_owned()];
        let mut stops = Stops::new(&sequences);
        let released = ["é E", "Nd E", "N", "D and more"].map(|piece| stops.push(piece));
        assert_eq!(released, ["é ", "ENd ", "", ""]);
        assert!(stops.is_reached);
    }
}
