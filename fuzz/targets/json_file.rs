#![no_main]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hexline::fuzz::json_file(bytes));
