# The generated reference, and what a newcomer does: add formats, use the library, install.
cargo xtask docs --check
cargo test --package xtask --test newcomer -- --ignored
