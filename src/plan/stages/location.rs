//! Where a config says that records and regions are to be found.

use std::path::PathBuf;

use crate::expr::Expr;
use crate::spatial::Crs;

pub struct Location {
    pub source: LocationSource,
    pub crs: Crs,
    pub radius: Option<Expr>,
    pub most_cells: usize,
}

pub enum LocationSource {
    LonLat(Expr, Expr),
    Geometry(Expr),
}

pub enum RegionSource {
    File(PathBuf),
    Table(String),
}

impl Location {
    /// Whether the geometry is just the record's field of this name.
    pub fn is_field(&self, name: &str) -> bool {
        matches!(&self.source, LocationSource::Geometry(expr) if expr.text().trim_matches('"').eq_ignore_ascii_case(name))
    }
}

impl std::fmt::Display for RegionSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Table(table) => write!(f, "table {table}"),
        }
    }
}
