//! Writes the JavaScript that binds the Worker's module: `bindgen MODULE FOLDER`.
//!
//! The generator must have the very version of `wasm-bindgen` that the module was built with. As a
//! library it shares the lock file, and builds in a fraction of the time of the two usual tools.

use anyhow::bail;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: bindgen MODULE FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("edge")
        .web(true)?
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(folder)
}
