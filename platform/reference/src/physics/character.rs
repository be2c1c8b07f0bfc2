//! Moves one body: walking, falling, sliding, stepping up, and getting out of things.
//!
//! A body moves in strides of at most half its radius, and after each is pushed out of what it has
//! sunk into. So its core never reaches a surface, let alone passes one. Floors and low ledges push
//! it straight up, which keeps it from creeping down slopes, and walls push it straight sideways,
//! which keeps it from climbing them.

use pipit_core::platform::{Capacity, body};
use pipit_core::saved;

use super::broad_phase::Roles;
use super::clearance::{self, Clearance, FLOOR_NORMAL_Y_MIN};
use super::raycast;
use super::save::{Known, Within};
use super::space::{Hit, Ray, Vector, level};
use super::stage::{MAP, Stage};
use super::work::Work;

const RADIUS: f64 = body::RADIUS as f64;
const HALF_HEIGHT: f64 = body::HEIGHT as f64 / 2.0;
/// A ledge of just the step height must not depend on rounding.
const LEDGE_HEIGHT_MAX: f64 = body::STEP_HEIGHT as f64 + 0.01;
/// The rise over the run of the steepest floor.
const GRADIENT_MAX: f64 = 1.192;

const GRAVITY_METRES_PER_SECOND_SQUARED: f64 = 9.81;
/// For walking and for falling.
const METRES_PER_SECOND_MAX: f64 = 50.0;
const SECONDS_MAX: f64 = 1.0;

const STRIDE_METRES_MAX: f64 = RADIUS / 2.0;
/// A surface this close to the skin, on either side of it, is just touching.
const TOLERANCE_METRES: f64 = 2e-4;
const PUSHES_MAX: usize = 8;

/// Whether anything holds a body up.
#[derive(Clone, Copy, PartialEq)]
enum Footing {
    Standing,
    Falling { metres_per_second: f64 },
}

impl Footing {
    const LET_GO: Self = Self::Falling { metres_per_second: 0.0 };
}

/// What has happened to a body since it last moved.
#[derive(Clone, Copy, PartialEq)]
enum Upset {
    None,
    /// Something solid may have moved into it, or from under it.
    Jostled,
    /// It may be anywhere, even under the floor.
    Placed,
}

/// Where a body is and how it is moving.
pub(super) struct Character {
    pub(super) centre: Vector,
    velocity: Vector,
    footing: Footing,
    upset: Upset,
    asleep: bool,
}

saved!(enum Footing { 0 Standing, 1 Falling { metres_per_second } } if |it, _| match it {
    Footing::Standing => true,
    Footing::Falling { metres_per_second } => metres_per_second.abs() <= METRES_PER_SECOND_MAX,
});
saved!(enum Upset { 0 None, 1 Jostled, 2 Placed });
saved!(struct Character { centre as Within, velocity as Within, footing, upset, asleep } if |it, _| {
    it.velocity.length() <= 2.0 * METRES_PER_SECOND_MAX
});

impl Character {
    pub(super) fn new(centre: Vector) -> Self {
        let (footing, upset) = (Footing::LET_GO, Upset::Placed);
        Self { centre, velocity: Vector::ZERO, footing, upset, asleep: false }
    }

    pub(super) fn place(&mut self, centre: Vector) {
        *self = Self { velocity: self.velocity, ..Self::new(centre) };
    }

    pub(super) fn steer(&mut self, velocity: Vector) {
        let velocity = level(velocity).clamp_length_max(METRES_PER_SECOND_MAX);
        self.asleep &= velocity == self.velocity;
        self.velocity = velocity;
    }

    pub(super) fn jostle(&mut self) {
        self.asleep = false;
        if self.upset == Upset::None {
            self.upset = Upset::Jostled;
        }
    }

    pub(super) fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// If the work runs out, the body stops where it last had room.
    pub(super) fn advance(&mut self, stage: &Stage, seconds: f64, work: &Work) {
        let around = Surroundings { stage, work };
        let (start, seconds) = (self.centre, seconds.clamp(0.0, SECONDS_MAX));
        if self.upset == Upset::None || self.get_free(&around) {
            let fall_speed = self.fall_speed_after(seconds);
            let metres = self.velocity.length().max(fall_speed) * seconds;
            let strides = libm::ceil(metres / STRIDE_METRES_MAX);
            for _ in (0..strides as u32).take_while(|_| !work.is_spent()) {
                self.stride(&around, seconds / strides);
            }
        } else {
            self.squeeze(&around, seconds);
        }
        let extent = Vector::splat(Capacity::EXTENT_MAX.into());
        if self.centre.y <= -extent.y {
            self.footing = Footing::Standing;
        }
        self.centre = self.centre.clamp(-extent, extent);
        self.asleep = seconds > 0.0 && self.centre == start && self.footing == Footing::Standing;
    }

    /// Leaves whatever it was put into, or whatever moved into it. False if there is no way out.
    fn get_free(&mut self, around: &Surroundings) -> bool {
        let from = match self.upset {
            Upset::Placed => around.out_from_under_floor(self.centre),
            _ => self.centre,
        };
        let spot = around.settle(from, from.y - HALF_HEIGHT);
        let Some(spot) = spot.filter(|spot| !around.is_walled_off(from, spot.centre)) else {
            self.upset = Upset::Jostled;
            return false;
        };
        (self.centre, self.upset) = (spot.centre, Upset::None);
        true
    }

    /// A body with no room is held up where it is, and can only walk to where it is no worse off.
    fn squeeze(&mut self, around: &Surroundings, seconds: f64) {
        self.footing = Footing::Standing;
        let target = self.centre + (self.velocity * seconds).clamp_length_max(STRIDE_METRES_MAX);
        let clearance = |centre| around.nearest(centre).map_or(RADIUS, |surface| surface.distance);
        if target != self.centre
            && clearance(target) >= clearance(self.centre) - TOLERANCE_METRES
            && !around.is_walled_off(self.centre, target)
            && !around.work.is_spent()
        {
            self.centre = target;
        }
    }

    fn stride(&mut self, around: &Surroundings, seconds: f64) {
        let (start, wanted) = (self.centre, self.velocity * seconds);
        let feet_y = start.y - HALF_HEIGHT;
        // In a sharp corner the pushes do not agree, and a shorter stride gets closer in.
        let walked = [1.0, 0.25, 0.0625]
            .into_iter()
            .find_map(|share| around.settle(start + wanted * share, feet_y))
            // Without this a body would shiver against a wall for ever, and never sleep.
            .filter(|spot| level(spot.centre - start).length() >= wanted.length() / 32.0);
        if let Some(spot) = walked {
            self.centre = spot.centre;
        }
        if walked.is_some_and(|spot| spot.is_supported) || self.cling(around, wanted.length()) {
            self.footing = Footing::Standing;
        } else {
            self.fall(around, seconds);
        }
    }

    /// Follows a floor that has dropped away by no more than a slope would over `run_metres`.
    fn cling(&mut self, around: &Surroundings, run_metres: f64) -> bool {
        let drop_metres = run_metres * GRADIENT_MAX + 0.01;
        let landing = (self.footing == Footing::Standing).then(|| self.drop(around, drop_metres));
        let Some(spot) = landing.flatten().filter(|spot| spot.is_supported) else { return false };
        self.land(spot.centre);
        true
    }

    fn fall(&mut self, around: &Surroundings, seconds: f64) {
        let metres_per_second = self.fall_speed_after(seconds);
        match self.drop(around, metres_per_second * seconds) {
            Some(Spot { centre, is_supported: true }) => self.land(centre),
            Some(Spot { centre, is_supported: false }) => {
                (self.centre, self.footing) = (centre, Footing::Falling { metres_per_second });
            }
            // Slopes that are each too steep to hold it do so together. It eases down between them.
            None if self.fall_speed_after(0.0) > 0.0 => self.footing = Footing::LET_GO,
            None => self.footing = Footing::Standing,
        }
    }

    fn drop(&self, around: &Surroundings, metres: f64) -> Option<Spot> {
        around.settle(self.centre - Vector::Y * metres, self.centre.y - HALF_HEIGHT)
    }

    fn land(&mut self, centre: Vector) {
        self.footing = Footing::Standing;
        if self.centre.distance(centre) > 2.0 * TOLERANCE_METRES {
            self.centre = centre;
        }
    }

    fn fall_speed_after(&self, seconds: f64) -> f64 {
        let before = match self.footing {
            Footing::Standing => 0.0,
            Footing::Falling { metres_per_second } => metres_per_second,
        };
        (before + GRAVITY_METRES_PER_SECOND_SQUARED * seconds).min(METRES_PER_SECOND_MAX)
    }
}

/// A place where a body fits.
#[derive(Clone, Copy)]
struct Spot {
    centre: Vector,
    is_supported: bool,
}

/// The questions that a body asks of the stage.
struct Surroundings<'a> {
    stage: &'a Stage,
    work: &'a Work,
}

impl Surroundings<'_> {
    /// Pushes a body at `centre` out of everything, deepest first. Ledges count from `feet_y`.
    fn settle(&self, mut centre: Vector, feet_y: f64) -> Option<Spot> {
        let mut is_supported = false;
        for _ in 0..PUSHES_MAX {
            let surface = self.nearest(centre);
            if self.work.is_spent() {
                return None;
            }
            let Some(surface) = surface else { return Some(Spot { centre, is_supported }) };
            let is_floor =
                surface.normal.y >= FLOOR_NORMAL_Y_MIN || self.is_ledge(centre, &surface, feet_y);
            is_supported |= is_floor;
            if surface.distance >= RADIUS - TOLERANCE_METRES {
                return Some(Spot { centre, is_supported });
            }
            centre += if is_floor { lift(&surface) } else { shove(&surface) };
        }
        None
    }

    /// Whether a steep contact is the rim of something low, and not the foot of something tall.
    fn is_ledge(&self, centre: Vector, surface: &Clearance, feet_y: f64) -> bool {
        const OVERREACH_METRES: f64 = 0.02;
        let core_bottom = centre - Vector::Y * (HALF_HEIGHT - RADIUS);
        let rim = core_bottom - surface.normal * surface.distance;
        if surface.normal.y < 0.01 || surface.distance <= 0.0 || rim.y - feet_y > LEDGE_HEIGHT_MAX {
            return false;
        }
        // This ray clears whatever rises from the rim no more steeply than a floor may.
        let eye = centre.with_y(rim.y + OVERREACH_METRES * GRADIENT_MAX);
        let (towards, metres) = level(rim - eye).normalize_and_length();
        self.cast(eye, towards, metres + OVERREACH_METRES).is_none()
    }

    /// Raises a body whose head alone is through a mesh's floor, which would push it down and away.
    /// With other ground beneath it, the body is in a room, and that floor is the storey above.
    fn out_from_under_floor(&self, centre: Vector) -> Vector {
        let ground = |from, metres| {
            self.cast(from, Vector::NEG_Y, metres)
                .filter(|hit| !hit.from_inside && hit.normal.y >= FLOOR_NORMAL_Y_MIN)
        };
        let crown = centre + Vector::Y * HALF_HEIGHT;
        match ground(crown, HALF_HEIGHT) {
            Some(floor) if ground(centre, 4.0 * HALF_HEIGHT).is_none() => {
                crown + Vector::Y * (HALF_HEIGHT - floor.distance)
            }
            _ => centre,
        }
    }

    /// Whether a wall of the map is between two places. No door may press a body through one.
    fn is_walled_off(&self, from: Vector, to: Vector) -> bool {
        let Some(direction) = (to - from).try_normalize() else { return false };
        let ray = Ray::new(from, direction, from.distance(to));
        raycast::on_form(&self.stage.form(MAP), &ray, self.work).is_some_and(|hit| {
            hit.distance > TOLERANCE_METRES && hit.normal.y.abs() < FLOOR_NORMAL_Y_MIN
        })
    }

    fn nearest(&self, centre: Vector) -> Option<Clearance> {
        clearance::nearest(self.stage, centre, RADIUS + TOLERANCE_METRES, self.work)
    }

    fn cast(&self, origin: Vector, direction: Vector, metres: f64) -> Option<Hit> {
        let ray = Ray::new(origin, direction, metres);
        raycast::cast(self.stage, &ray, Roles::BLOCKS_BODIES, self.work).map(|(_, hit)| hit)
    }
}

/// The move straight up that clears a floor or a ledge.
fn lift(&Clearance { normal, distance }: &Clearance) -> Vector {
    if distance <= 0.0 {
        return Vector::Y * (RADIUS - distance) / normal.y;
    }
    // Just enough to clear the nearest point. Taking it for a plane would hop over a rim.
    let from_surface = normal * distance;
    let rest_y = libm::sqrt(RADIUS * RADIUS - level(from_surface).length_squared());
    Vector::Y * (rest_y - from_surface.y)
}

/// The move sideways that clears a wall, or the shortest that clears a ceiling.
fn shove(&Clearance { normal, distance }: &Clearance) -> Vector {
    let depth = RADIUS - distance;
    if normal.y <= -FLOOR_NORMAL_Y_MIN {
        return normal * depth;
    }
    level(normal) * depth / level(normal).length_squared()
}
