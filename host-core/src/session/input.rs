//! What a local player does: controls, aim, the use key and walking.

use super::Session;
use crate::base::math::Vec3;
use crate::base::{Aim, Control, Controls, EntityId, PlayerId};
use crate::journal::{Command, points_of};
use crate::platform::Platform;

/// Each of these ignores a player who is not in the session, and all but `place` one who is on
/// another machine.
impl Session {
    /// Says that a key or button has gone down or up. A repeat changes nothing.
    pub fn set_control(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        control: Control,
        is_down: bool,
    ) {
        let command = Command::SetControl { player: player.0, control: control.name(), is_down };
        self.perform(platform, command, |runner| runner.set_control(player, control, is_down));
    }

    /// Binds an input hook, named as in `ada:door/hook/knock`, to other controls for one player.
    /// Gives whether there is such a hook and such a player.
    pub fn rebind(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        hook: &str,
        controls: &[Control],
    ) -> bool {
        let controls: Controls = controls.iter().copied().collect();
        let command = Command::Rebind { player: player.0, hook, controls: controls.0 };
        self.perform(platform, command, |runner| runner.rebind(player, hook, controls))
    }

    /// Says where a player is looking from now on. Each tick then casts a ray for their use hint.
    pub fn set_aim(&mut self, player: PlayerId, aim: Option<Aim>) {
        self.state.set_aim(player, aim);
    }

    /// Says that a player has pressed the use key, and gives the entity if the press is accepted. On a
    /// joiner that is only a forecast, and the host decides.
    pub fn press_use(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        aim: Aim,
    ) -> Option<EntityId> {
        let command = Command::PressUse { player: player.0, aim: points_of(aim) };
        self.perform(platform, command, |runner| runner.press_local(player, aim))
    }

    /// Has a player's body walk from now on. `direction` is level, and length one is full speed.
    pub fn steer(&mut self, platform: &mut dyn Platform, player: PlayerId, direction: Vec3) {
        if self.state.network.is_joiner() {
            let command = Command::Steer { player: player.0, direction: direction.into() };
            self.perform(platform, command, |runner| runner.steer_local(player, direction));
        } else {
            self.state.runner(&mut platform.services()).steer_local(player, direction);
        }
    }

    /// Puts the feet of a player's body at a point. Gives whether they have a body to put there.
    /// A joiner can place nobody.
    pub fn place(&mut self, platform: &mut dyn Platform, player: PlayerId, feet: Vec3) -> bool {
        let command = Command::Place { player: player.0, feet: feet.into() };
        self.perform(platform, command, |runner| runner.place(player, feet))
    }
}
