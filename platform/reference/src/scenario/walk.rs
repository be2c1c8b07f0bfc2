//! Where a scripted player walks and looks.

use pipit_core::math::Vec3;
use pipit_core::platform::{EntityId, Object, Platform, Ray, body};
use pipit_core::{Aim, PlayerId, Session, Value};

/// A walk is over this near to its goal, in metres.
const ARRIVAL_METRES: f32 = 0.02;
/// A walk that has come no nearer for this many ticks is blocked.
const BLOCKED_TICKS: u64 = 10;
/// On a joiner, a walk waits for the host once it is this far ahead of the body, in metres.
const LEAD_METRES_MAX: f32 = 1.8;
/// A model's origin is often at its foot, so a look at an entity tries these heights above that.
const HEIGHTS_METRES: [f32; 5] = [0.0, 0.25, 0.5, 1.0, 1.5];

/// A spot that has been found in the world.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Point(Vec3),
    Entity(EntityId),
}

pub(super) struct Walk {
    goal: Goal,
    /// The nearest that it has come, and for how many ticks that has been so.
    nearest: Option<(f32, u64)>,
}

#[derive(Clone, Copy)]
pub(super) struct Gaze {
    pub(super) at: Vec3,
    /// The camera, if it is not at the player's eye.
    pub(super) from: Option<Vec3>,
}

impl Goal {
    pub(super) fn point(self, session: &Session) -> Option<Vec3> {
        match self {
            Self::Point(point) => Some(point),
            Self::Entity(entity) => match session.field(entity, "transform.translation")? {
                Value::Vec3(point) => Some(point),
                _ => None,
            },
        }
    }
}

impl Walk {
    pub(super) fn to(goal: Goal) -> Self {
        Self { goal, nearest: None }
    }

    /// Where to steer, slowing so as not to overshoot, or `None` once the walk is over.
    pub(super) fn heading(&mut self, session: &Session, player: PlayerId) -> Option<Vec3> {
        let lead = cfg_select! {
            feature = "net" => session.walk_lead(),
            _ => Vec3::ZERO,
        };
        if lead.length() > LEAD_METRES_MAX {
            return Some(Vec3::ZERO);
        }
        let way = Vec3 { y: 0.0, ..self.goal.point(session)? - centre(session, player)? - lead };
        let stride = body::WALK_SPEED / session.limits().tick_rate as f32;
        let stalled = self.nearest.filter(|&(nearest, _)| way.length() >= nearest - stride / 10.0);
        let nearest = stalled.map_or((way.length(), 0), |(nearest, ticks)| (nearest, ticks + 1));
        self.nearest = Some(nearest);
        let goes_on = way.length() > ARRIVAL_METRES && nearest.1 < BLOCKED_TICKS;
        goes_on.then(|| way * (1.0 / stride)).or((lead != Vec3::ZERO).then_some(Vec3::ZERO))
    }
}

impl Gaze {
    pub(super) fn aim(self, session: &Session, player: PlayerId) -> Option<Aim> {
        let above_centre = Vec3::UP * (body::EYE_HEIGHT - body::HEIGHT / 2.0);
        let eye = self.from.unwrap_or(centre(session, player)? + above_centre);
        Some(Aim::new(eye, self.at - eye))
    }

    /// Raises it from the entity's origin until it meets the entity, if it can.
    pub(super) fn onto(
        self,
        entity: EntityId,
        session: &Session,
        platform: &mut dyn Platform,
        player: PlayerId,
    ) -> Self {
        let mut meets = |gaze: Self| {
            let Aim { eye: origin, direction, .. } = gaze.aim(session, player)?;
            let ray = Ray::new(origin, direction.normalized()?, 2.0 * direction.length());
            let hit = platform.services().physics.raycast(&ray)?;
            (hit.object == Object::Entity(entity)).then_some(gaze)
        };
        let raised = |metres| Self { at: self.at + Vec3::UP * metres, ..self };
        HEIGHTS_METRES.into_iter().find_map(|metres| meets(raised(metres))).unwrap_or(self)
    }
}

fn centre(session: &Session, player: PlayerId) -> Option<Vec3> {
    Goal::Entity(session.body(player)?).point(session)
}
