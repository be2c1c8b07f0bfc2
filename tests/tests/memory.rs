//! Under a counting allocator: ticks allocate nothing, and a session stays inside its sum.

use peak_alloc::PeakAlloc;
use pipit_core::math::Vec3;
use pipit_core::platform::{Game, GameEvent, GameHalf, Heap, Log};
use pipit_core::{
    Aim, Event, EventKind, LeaveReason, Limits, LoadError, Loader, Options, PlayerId, Session, Side,
};
use pipit_reference::{Conditions, MemoryContent, Reference};
use pipit_tests::{Mod, Party, Workshop};
use stats_alloc::StatsAlloc;

#[global_allocator]
static ALLOCATOR: StatsAlloc<PeakAlloc> = StatsAlloc::new(PeakAlloc);

const BUSY_TICKS: u64 = 100_000;

struct Meter;

impl Heap for Meter {
    fn used_bytes(&self) -> u64 {
        PeakAlloc.current_usage() as u64
    }
}

fn allocations() -> u64 {
    (ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations) as u64
}

const KINDS: [&str; 11] = [
    "signals", "requests", "spawns", "presses", "contacts", "joins", "leaves", "refusals",
    "sounds", "overlays", "failures",
];

/// Counts the events of each of [`KINDS`].
#[derive(Default)]
struct Tally([u64; KINDS.len()]);

impl Log for Tally {
    fn event(&mut self, event: &Event<'_>) {
        let kind = match event.kind {
            EventKind::Raised { .. } => 0,
            EventKind::Answered { .. } => 1,
            EventKind::Spawned { .. } => 2,
            EventKind::Pressed { .. } => 3,
            EventKind::Contact { .. } => 4,
            EventKind::Joined { .. } => 5,
            EventKind::Left { .. } => 6,
            EventKind::Refused { .. } => 7,
            EventKind::Sound { .. } => 8,
            EventKind::Overlay { .. } => 9,
            EventKind::Failed { .. } => 10,
            _ => return,
        };
        self.0[kind] += 1;
    }
}

type Platform = Reference<MemoryContent, Tally>;

fn busy_content() -> MemoryContent {
    let game = Mod::new("test:game")
        .signal("Wide", "CLIENTS")
        .request("Ask")
        .sound("tick", 0.1)
        .archetype("zone", r#"shape = { kind = "sphere", radius = 1 }; contact = true; solid = false"#)
        .archetype("pad", r#"shape = { kind = "box", size = [9, 0.1, 9] }; interact = true"#)
        .server(
            "init: spawn pad 0 0 0; spawn zone 2 1 0; keep zone
             interact: -spawn zone 0 1 0; -set-id new; -set label text=text:new; -overlap sphere:2 0 0 0; -despawn; -play tick
             request: -raise wide #99",
        )
        .client("init: subscribe wide\ninput@0: -request ask #99\ninput/40: panic\nsignal/3: overlay hi; sleep 50")
        .input("ask", &["key:f"]);
    Workshop::of([game]).content
}

fn load(limits: Limits, content: MemoryContent) -> (Result<Session, LoadError>, Platform, u64) {
    let mut platform = Reference::new(content, Tally::default(), &limits);
    platform.heap = Some(&Meter);
    let floor = Meter.used_bytes();
    let session = Loader::new(Options::new(limits)).finish(&mut platform);
    PeakAlloc.reset_peak_usage();
    (session, platform, floor)
}

/// Aims, presses keys and walks to and fro.
fn act(session: &mut Session, platform: &mut Platform, player: PlayerId, tick: u64) {
    let aim = Aim::new(Vec3::new(1.0, 2.0, 1.0), Vec3::UP * -1.0);
    session.set_aim(player, Some(aim));
    session.set_control(platform, player, "key:f".parse().unwrap(), tick % 20 < 10);
    session.steer(platform, player, Vec3::new(if tick % 80 < 40 { 1.0 } else { -1.0 }, 0.0, 0.0));
    if tick.is_multiple_of(9) {
        session.press_use(platform, player, aim);
    }
}

fn main() {
    busy_play_allocates_nothing_and_stays_inside_the_sum();
    peers_take_nothing_beyond_the_sum_and_no_tick_of_either_side_allocates();
    a_half_of_the_games_allocates_nothing();
    a_session_that_cannot_fit_is_refused_with_its_table();
    sessions_that_come_and_go_leave_the_heap_flat();
}

fn busy_play_allocates_nothing_and_stays_inside_the_sum() {
    let limits = Limits::HANDHELD;
    let (session, mut platform, floor) = load(limits, busy_content());
    let (mut session, platform) = (session.unwrap(), &mut platform);
    let sum = session.memory_sum().unwrap().total_bytes();
    let (mut players, mut host_peak) = ([None; 4], 0);
    for tick in 0..BUSY_TICKS {
        let turn = (tick / 100) as usize % players.len();
        if tick % 100 == 1 {
            players[turn] = Some(session.join(platform, "ada", None).unwrap());
        }
        session.restart_failed(platform);

        let others = |session: &Session| allocations() - session.guest_allocations();
        let before = others(&session);
        players[turn]
            .take_if(|_| tick % 100 == 0)
            .into_iter()
            .for_each(|it| session.leave(it, LeaveReason::Quit));
        if let Some(player) = players[tick as usize % players.len()] {
            act(&mut session, platform, player, tick);
        }
        session.step(platform, limits.step_fuel);
        assert_eq!(others(&session), before, "tick {tick} allocated");
        host_peak = host_peak.max(Meter.used_bytes() - floor - session.pool_bytes_used());
    }

    // The pool is mostly empty, so the host's own part is held to the sum by itself too.
    let parts = session.memory_sum().unwrap().parts();
    let host_sum: u64 = parts.filter(|it| !matches!(it.0, "pool" | "gaps")).map(|it| it.1).sum();
    let peak = PeakAlloc.peak_usage() as u64 - floor;
    println!("sum {sum}, peak {peak}; without the pool: sum {host_sum}, peak {host_peak}");
    assert!(peak <= sum && sum <= limits.memory_bytes_max);
    assert!(host_peak <= host_sum && host_peak > host_sum * 9 / 10);
    for (kind, count) in KINDS.into_iter().zip(platform.log().0) {
        println!("{count} {kind}");
        assert!(count >= 500, "the play had only {count} {kind}");
    }
}

fn peers_take_nothing_beyond_the_sum_and_no_tick_of_either_side_allocates() {
    let workshop = Workshop { content: busy_content(), options: Options::new(Limits::HANDHELD) };
    let mut conditions = Conditions::default();
    (conditions.loss_percent, conditions.delay_ticks, conditions.jitter_ticks) = (20, 3, 3);
    let mut party = Party::<Tally>::new(workshop, conditions, Some(&Meter));
    for tick in 0..3000 {
        // Three are in at once, so each slot and each spare seat is used again.
        if tick % 300 == 0 {
            party.connect(&format!("guest{tick}"), None);
        }
        party.host.restart_failed(&mut party.platform);
        let others = |party: &Party<Tally>| {
            let sessions = party.guests.iter().filter_map(|it| it.joiner.session.as_ref());
            allocations()
                - sessions.chain([&party.host]).map(Session::guest_allocations).sum::<u64>()
        };
        party
            .guests
            .iter_mut()
            .for_each(|it| _ = it.act(|session, platform, _| session.restart_failed(platform)));
        let is_loading = party.guests.iter().any(|it| it.joiner.session.is_none());

        let before = others(&party);
        party.step_host();
        assert_eq!(others(&party), before, "the host's tick {tick} allocated");
        for (since, guest) in (0..).step_by(300).zip(&mut party.guests) {
            guest.act(|session, platform, player| {
                act(session, platform, player, tick);
                if tick == since + 850 {
                    session.leave(player, LeaveReason::Quit);
                }
            });
        }
        party.step_guests();
        assert!(is_loading || others(&party) == before, "a joiner's tick {tick} allocated");
    }

    // Since no tick took anything, what loading measured is all that there is.
    let links = |session: &Session| session.memory_sum().unwrap().parts().last().unwrap();
    let (backlog, [host, joiner]) = (
        u64::from(Limits::HANDHELD.peer_backlog_bytes),
        [&party.host, party.guests[0].session()].map(links),
    );
    println!("on the host {host:?}, and on a joiner {joiner:?}");
    assert!(host.0 == "network" && host.1 > 4 * backlog && joiner.1 > backlog);
    for (kind, count) in KINDS.into_iter().zip(party.platform.log().0).take(7) {
        assert!(count >= 8, "the play had only {count} {kind}");
    }
}

/// Answers each request a tick later, and raises what it hears to the clients.
struct Echo(Option<u64>);

impl Game for Echo {
    fn supplies(&self, mod_id: &str, _: Side) -> bool {
        mod_id == "test:game"
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
        match event {
            GameEvent::Init => half.subscribe("note").unwrap(),
            GameEvent::Signal { payload, .. } => half.raise("news", payload, None).unwrap(),
            GameEvent::Request { ticket, .. } => self.0 = Some(ticket),
            _ => self.0.take().into_iter().for_each(|ticket| half.answer(ticket, Ok(&[1; 200]))),
        }
    }
}

fn a_half_of_the_games_allocates_nothing() {
    let game = Mod::new("test:game")
        .signal("Note", "SERVER_MODS")
        .signal("News", "CLIENTS")
        .request("Ask");
    let user = Mod::new("test:user").server("tick: -raise test:game/signal/note #300");
    let mods = [
        game.hooks(Side::Server, &["on_tick"]),
        user.client("tick: -request test:game/request/ask #300"),
    ];
    let mut platform =
        Reference::new(Workshop::of(mods).content, Tally::default(), &Limits::HANDHELD);
    platform.game = Some(Box::new(Echo(None)));
    let mut session = Loader::new(Options::new(Limits::HANDHELD)).finish(&mut platform).unwrap();
    session.join(&mut platform, "ada", None).unwrap();
    let before = allocations() - session.guest_allocations();
    (0..200).for_each(|_| _ = session.step(&mut platform, Limits::HANDHELD.step_fuel));
    assert_eq!(allocations() - session.guest_allocations(), before);
    assert!(platform.log().0[0] > 390 && platform.log().0[1] > 90, "{:?}", platform.log().0);
}

fn a_session_that_cannot_fit_is_refused_with_its_table() {
    let mut limits = Limits::HANDHELD;
    // Then the pool does not give way.
    limits.cut_stack_bytes = 0;
    let sum = load(limits, busy_content()).0.unwrap().memory_sum().unwrap().clone();
    let needed: u64 = sum.needed_bytes();
    limits.memory_bytes_max = needed;
    assert!(load(limits, busy_content()).0.is_ok());

    limits.memory_bytes_max = needed - 1;
    let refusal = load(limits, busy_content()).0.err().unwrap().to_string();
    for part in [
        "compiled code",
        "client realms",
        "guest memory pool",
        &limits.memory_bytes_max.to_string(),
    ] {
        assert!(refusal.contains(part), "{refusal}");
    }
}

fn sessions_that_come_and_go_leave_the_heap_flat() {
    let tiny = Mod::new("test:tiny").half(
        pipit_core::Side::Server,
        pipit_tests::raw_server("(drop (call $crate (i32.const 0)))", ""),
    );
    let content =
        Workshop::of([tiny.archetype("crate", r#"shape = { kind = "sphere", radius = 1 }"#)])
            .content;
    let mut platform = Reference::new(content, Tally::default(), &Limits::HANDHELD);
    let mut after_first = None;
    for _ in 0..1000 {
        let mut session =
            Loader::new(Options::new(Limits::HANDHELD)).finish(&mut platform).unwrap();
        session.step(&mut platform, Limits::HANDHELD.step_fuel);
        session.end(&mut platform);
        assert_eq!(Meter.used_bytes(), *after_first.get_or_insert(Meter.used_bytes()));
    }
    assert_eq!(platform.log().0[2], 1000, "each session spawned its entity");
}
