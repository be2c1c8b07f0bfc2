//! Measures the gap between two convex cores, with parry's GJK.

use parry3d_f64::math::Pose;
use parry3d_f64::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

use super::space::Vector;
use super::work::{GAP_ROUND_COST, Work};

/// Cores that are closer than this have no direction between them that can be trusted.
const CROSSING_METRES: f64 = 1e-6;

/// The shortest way from one core to another.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// On the first core. If the cores cross, it is in both.
    pub(super) start: Vector,
    /// `None` if the cores cross.
    pub(super) direction: Option<Vector>,
    pub(super) length: f64,
}

impl Gap {
    /// The gap from `a` to `b`, if it is at most `limit`.
    pub(super) fn between(
        a: &impl SupportMap,
        b: &impl SupportMap,
        limit: f64,
        work: &Work,
    ) -> Option<Self> {
        let a = &Metered { shape: a, work };
        let mut simplex = VoronoiSimplex::new();
        simplex.reset(CsoPoint::from_shapes(&Pose::IDENTITY, a, b, Vector::Y));
        match gjk::closest_points(&Pose::IDENTITY, a, b, limit, true, &mut simplex) {
            GJKResult::Intersection => {
                Some(Self { start: shared_point(&simplex), direction: None, length: 0.0 })
            }
            GJKResult::ClosestPoints(start, end, direction) => {
                let length = start.distance(end);
                let direction = (length > CROSSING_METRES).then_some(direction);
                (length <= limit).then_some(Self { start, direction, length })
            }
            GJKResult::Proximity(_) | GJKResult::NoIntersection(_) => None,
        }
    }

    /// The middle of the stretch where the two cores' skins meet.
    pub(super) fn meeting_point(&self, first_skin: f64, second_skin: f64) -> Vector {
        let middle = (first_skin.min(self.length) + (self.length - second_skin).max(0.0)) / 2.0;
        self.start + self.direction.unwrap_or(Vector::ZERO) * middle
    }
}

/// A point in both cores, from the simplex that GJK closed around the origin.
fn shared_point(simplex: &VoronoiSimplex) -> Vector {
    let corners = simplex.dimension() + 1;
    let weight = |corner: usize| {
        if corners < 4 {
            return simplex.proj_coord(corner);
        }
        // The volume between the origin and the face opposite the corner.
        let [a, b, c] = [1, 2, 3].map(|step| simplex.point((corner + step) % 4).point);
        a.dot(b.cross(c)).abs()
    };
    let (mut sum, mut total) = (Vector::ZERO, 0.0);
    for corner in 0..corners {
        let weight = weight(corner);
        sum += simplex.point(corner).orig1 * weight;
        total += weight;
    }
    Some(sum / total).filter(|point| point.is_finite()).unwrap_or(simplex.point(0).orig1)
}

/// Charges for each round of GJK. Flat faces take a few, and curved ones many more.
struct Metered<'a, S> {
    shape: &'a S,
    work: &'a Work,
}

impl<S: SupportMap> SupportMap for Metered<'_, S> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        self.work.spend(GAP_ROUND_COST);
        self.shape.local_support_point(direction)
    }
}
