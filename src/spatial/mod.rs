//! Places: checked points and shapes, projections, the cells of a grid, and their geometry.

mod cover;
mod crs;
mod features;
mod globe;
mod grid;
mod length;
mod measure;
mod outline;
mod pair;
mod part;
mod point;
mod regions;
mod shape;

pub use cover::Share;
pub use crs::{Crs, WGS84};
pub use features::{Feature, Features, SharedFeatures, read_features, single_point};
pub use globe::{circle, short_way};
pub use grid::{Cell, Grid, Lattice, Levels, Pyramid};
pub use length::{in_metres, parse_metres, parse_radius};
pub use pair::Pair;
pub use point::{coordinates, on_earth};
pub use regions::{Region, Regions};
pub use shape::{Shape, ewkb};
