//! What the edge and the state service both speak. No I/O, no clock.
