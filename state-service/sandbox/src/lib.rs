//! Runs programs under bubblewrap, and the tool that runs the model's code.
