//! Seats for players on other machines.

use alloc::boxed::Box;

use pipit_interp::room::{NoRoom, ensure_room, reserved};

use crate::net::Parting;
use crate::net::wire::Message;
use crate::session::half::Realm;
use crate::session::host::{Host, State};
use crate::session::roster::{Player, Seat};
use crate::{JoinError, LeaveReason, Limits};

impl State {
    /// Each gets `shares` of an arena, for the requests that they have waiting here.
    pub(super) fn make_spare_players(
        &mut self,
        count: usize,
        shares: u32,
        limits: &Limits,
    ) -> Result<(), NoRoom> {
        self.net.spare_players = reserved(count)?;
        for _ in 0..count {
            let realm = Realm::elsewhere(shares, limits)?;
            ensure_room(size_of::<Player>())?;
            self.net.spare_players.push(Box::new(Player::new(Default::default(), None, realm)));
        }
        Ok(())
    }

    /// The seat is not in the roster yet.
    pub(super) fn seat_remote(
        &mut self,
        name: &str,
        user: Option<u128>,
    ) -> Result<Seat, JoinError> {
        let (seat, name) = self.vacancy(name)?;
        let mut player =
            self.net.spare_players.pop().ok_or(JoinError::Full(self.seats.len() as u32))?;
        *player = Player::new(name, user, player.realm);
        player.is_remote = true;
        self.seats[usize::from(seat.0)] = Some(player);
        Ok(seat)
    }

    pub(in crate::session) fn recycle(&mut self, player: Box<Player>) {
        self.net.spare_players.extend(player.is_remote.then_some(player));
    }
}

impl Host<'_> {
    /// Tells the peers of an arrival. A remote one is told of everyone, and is owed the world.
    pub(in crate::session) fn forward_arrival(&mut self, seat: Seat) {
        let Some(mut hosting) = self.state.net.hosting.take() else { return };
        let (state, peers) = (&*self.state, &mut hosting.peers);
        let joined = |other: Seat, is_you| Message::Joined {
            player: state[other].member.id.0,
            name: &state[other].name,
            is_you,
        };
        peers.tell(peers.audience, &joined(seat, false));
        let newcomer = peers.of(state[seat].member.id);
        for other in state.participants().filter_map(|member| state.seat_of(member.id)) {
            peers.tell(newcomer, &joined(other, other == seat));
        }
        peers.audience.0 |= newcomer.0;
        self.state.world.entities.set_audience(peers.audience);
        self.state.net.hosting = Some(hosting);
    }

    /// Tells the peers of a leaver. A remote one loses their connection and their queued requests.
    pub(in crate::session) fn forward_departure(&mut self, seat: Seat, reason: LeaveReason) {
        let player = self.state[seat].member.id;
        let has_arrived = self.state.participant(player).is_some();
        let Some(hosting) = &mut self.state.net.hosting else { return };
        let (leaver, peers) = (hosting.peers.of(player), &mut hosting.peers);
        leaver.slots().for_each(|slot| peers[slot].judge(Err(Parting::Kicked)));
        peers.audience.0 &= !leaver.0;
        if has_arrived {
            peers.tell(peers.audience, &Message::Left { player: player.0, reason });
        }
        self.state.world.entities.set_audience(peers.audience);

        for server in self.server_halves() {
            self.forget_requests(server, |asker| asker.member.id == player);
        }
    }
}
