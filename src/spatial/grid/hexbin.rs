//! The hexagon grid of d3-hexbin, so that cells agree with what people have drawn before.

use std::hint::select_unpredictable;

use geo::Coord;

use super::Cell;

#[derive(Clone, Copy, Debug)]
pub struct Hexbin {
    dx: f64,
    dy: f64,
}

impl Hexbin {
    pub fn new(radius: f64) -> Self {
        Self { dx: 2.0 * radius * std::f64::consts::FRAC_PI_3.sin(), dy: 1.5 * radius }
    }

    #[inline]
    pub fn cell(&self, point: Coord) -> Cell {
        let v = point.y / self.dy;
        let row = round(v);
        // Both columns are worked out while the row is, and not after it.
        let [even, odd] = [0.0, 0.5].map(|shift| point.x / self.dx - shift).map(|u| (u, round(u)));
        let (u, col) = select_unpredictable(row & 1 == 0, even, odd);
        let (du, dv) = (u - f64::from(col), v - f64::from(row));
        // No branch: any point is as likely as another, so the processor could only guess.
        let (right, up) = (i32::from(du >= 0.0), 1 - 2 * i32::from(dv < 0.0));
        let rival_du = u - (f64::from(col) + (f64::from(right) - 0.5));
        let rival_dv = v - f64::from(row + up);
        let is_beaten = (3.0 * dv.abs() > 1.0) & (du * du + dv * dv > rival_du * rival_du + rival_dv * rival_dv);
        select_unpredictable(is_beaten, Cell::at(col + right + (row & 1) - 1, row + up), Cell::at(col, row))
    }

    pub fn centre(&self, cell: Cell) -> Coord {
        self.vertex(cell, (0, 0))
    }

    /// The true outline, anticlockwise. Nearness is measured in columns and rows, which are not
    /// square, so it is not a regular hexagon: that would leave out 2% of the cell's points.
    pub fn ring(&self, cell: Cell) -> [Coord; 7] {
        [(0, 5), (-1, 3), (-1, -3), (0, -5), (1, -3), (1, 3), (0, 5)].map(|step| self.vertex(cell, step))
    }

    /// Counts in half columns and eighths of a row, so that neighbours share corners to the last bit.
    fn vertex(&self, cell: Cell, (halves, eighths): (i32, i32)) -> Coord {
        let (col, row) = cell.col_and_row();
        Coord {
            x: (f64::from(col) + f64::from((row & 1) + halves) / 2.0) * self.dx,
            y: (f64::from(row) + f64::from(eighths) / 8.0) * self.dy,
        }
    }
}

/// d3 rounds halves up; `f64::round` goes away from zero.
#[inline]
fn round(number: f64) -> i32 {
    let shifted = number + 0.5;
    let truncated = shifted as i32;
    truncated - i32::from(f64::from(truncated) > shifted)
}

#[cfg(test)]
mod tests {
    use geo::{Intersects, Polygon};

    use super::*;

    #[test]
    fn every_point_lies_in_the_polygon_of_its_cell() {
        let mut random = fastrand::Rng::with_seed(1);
        for radius in [1.0 / 240.0, 0.5, 7.0] {
            let grid = Hexbin::new(radius);
            for _ in 0..20_000 {
                let point = Coord { x: random.f64() * 360.0 - 180.0, y: random.f64() * 180.0 - 90.0 };
                let outline = Polygon::new(grid.ring(grid.cell(point)).to_vec().into(), vec![]);
                assert!(outline.intersects(&point), "{point:?} at radius {radius}");
            }
        }
    }

    #[test]
    fn a_point_half_way_goes_toward_plus_on_both_sides_of_zero() {
        let grid = Hexbin::new(1.0);
        assert_eq!(grid.cell((-grid.dx / 2.0, 0.0).into()), Cell::at(0, 0));
        assert_eq!(grid.cell((grid.dx / 2.0, 0.0).into()), Cell::at(1, 0));
    }
}
