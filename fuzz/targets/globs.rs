#![no_main]

use axm_loom_fuzz::{globs, within_budget};

libfuzzer_sys::fuzz_target!(|input: &[u8]| within_budget(globs, input));
