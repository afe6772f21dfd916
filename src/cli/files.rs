//! The config files named on the command line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hexline_api::{Config, Error, Fault, Result};

use crate::catalog::Providers;
use crate::plan::{config_from_bytes, keys};

const LARGEST_FILE: u64 = 1 << 20;
const DATA_EXTENSIONS: &[&str] = &["csv", "tsv", "jsonl", "ndjson", "geojson", "parquet", "gz", "zst", "zip"];

pub fn is_data(path: &Path) -> bool {
    path.extension().is_some_and(|it| DATA_EXTENSIONS.iter().any(|data| it.eq_ignore_ascii_case(data)))
}

/// With what its config providers stand for.
pub fn read(path: &Path) -> Result<Config> {
    resolve(&read_as_written(path)?, path)
}

/// A worker's file may give providers names of its own. Their limits are for connectors.
pub fn resolve(config: &Config, path: &Path) -> Result<Config> {
    let providers = Providers::of_worker(config).map_err(|error| error.at(path.display()))?.or_unlimited();
    providers.resolve(config).map(|resolved| resolved.config).map_err(|faults| refuse(path, &faults))
}

pub fn read_as_written(path: &Path) -> Result<Config> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    let is_data = is_data(path);
    let config = match read {
        Err(error) => Err(Error::config(error)),
        Ok(length) if is_data || length as u64 > LARGEST_FILE => {
            let cause = if is_data { "this is data" } else { "this is larger than 1 MB" };
            Err(Error::config(format!(
                "{cause}, so it is no config. `hexline init {}` prints a config for it.",
                path.display()
            )))
        }
        Ok(_) if bytes.trim_ascii().is_empty() => Err(Error::config("this file is empty.")),
        Ok(_) => config_from_bytes(&bytes),
    };
    config.map_err(|error| error.at(path.display()))
}

/// A connector with no name takes its file's.
pub fn with_name(mut config: Config, path: &Path) -> Config {
    if config.get(keys::NAME.name).is_none() {
        config.set(keys::NAME.name, path.file_stem().unwrap_or_default().to_string_lossy().trim());
    }
    config
}

pub fn refuse(path: &Path, faults: &[Fault]) -> Error {
    let lines: String = faults.iter().map(|fault| format!("\n  {fault}")).collect();
    Error::config(format!("{} is not a valid config:{lines}", path.display()))
}
