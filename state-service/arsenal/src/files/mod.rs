//! Files.

mod intake;

pub use intake::FileIntake;
