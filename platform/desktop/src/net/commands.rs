//! `pipit host`, `pipit join`, and `pipit run` over a simulated network.

use std::cell::RefCell;
use std::rc::Rc;

use pipit_core::net::Role;
use pipit_core::platform::Log;
use pipit_core::{Event, JoinError};
use pipit_reference::{Driver, Scenario};

use super::simulated::Simulated;
use super::{HostArgs, JoinArgs, NetworkArgs, Token, UdpHost, UdpJoiner};
use crate::args::{RunArgs, host_level};
use crate::error::Error;
use crate::output::Printer;
use crate::run::{self, OwnPlayers};
use crate::setup::Setup;

pub(crate) fn host(args: &HostArgs) -> Result<(), Error> {
    let mut setup = setup(&args.run, false)?;
    args.remote
        .iter()
        .try_for_each(|name| require_player(setup.scenario.as_ref(), "--remote", name))?;
    let token = Token::from_environment()?;
    let mut others = UdpHost::listen(args.listen, token, &setup.options.limits)?;
    setup.options.role = Role::Host;
    let share = |driver: &mut Driver| {
        if !args.remote.is_empty() {
            driver.delegate_players(args.remote.iter().map(String::as_str));
        }
    };
    run::play(&args.run, setup, &mut others, OwnPlayers::Idle(args.run.players), share)
}

pub(crate) fn join(args: &JoinArgs) -> Result<(), Error> {
    let RunArgs { map, gamemode, seed, players, saves, .. } = &args.run;
    let flags = [
        ("--map", map.is_some()),
        ("--gamemode", gamemode.is_some()),
        ("--seed", *seed != 0),
        ("--players", *players != 0),
        ("--save", saves.save.is_some()),
        ("--resume", saves.resume.is_some()),
    ];
    if let Some((flag, _)) = flags.iter().find(|flag| flag.1) {
        return Err(Error::Usage(format!("{flag} is for the host to choose")));
    }
    let mut setup = setup(&args.run, true)?;
    let scripted = setup.scenario.as_ref().and_then(|it| it.players().next()).map(String::from);
    let name = args.name.clone().or(scripted).unwrap_or_else(guest_name);
    require_player(setup.scenario.as_ref(), "--name", &name)?;

    let token = Token::to_join(args.address, Token::from_environment()?)?;
    let mut others = UdpJoiner::connect(args.address, token)?;
    setup.options.role = Role::Joiner(others.greet(&setup.options.limits)?);
    let players =
        if setup.scenario.is_some() { OwnPlayers::Idle(0) } else { OwnPlayers::Entering(&name) };
    run::play(&args.run, setup, &mut others, players, |driver| driver.play_part(&name))
}

/// A name that another joiner is unlikely to have.
pub(crate) fn guest_name() -> String {
    format!("guest{}", std::process::id())
}

pub(crate) fn run(args: &RunArgs, network: &NetworkArgs) -> Result<(), Error> {
    let Some(conditions) = network.conditions(&args.profile.limits) else { return run::run(args) };
    let mut setup = Setup::to_play(args, false)?;
    let (scenario, seats) =
        (setup.scenario.clone().unwrap_or_default(), setup.options.limits.players_max);
    if args.players > seats {
        return Err(JoinError::Full(seats).into());
    }
    let mut printer = Printer::new(args.json, host_level().map_err(Error::Usage)?);
    printer.lens = setup.lens.clone();
    let mut others =
        Simulated::new(&setup, conditions, AtOnce(Rc::new(printer.into())), Driver::new);
    others.add_idle_players(args.players);
    setup.options.role = Role::Host;
    run::play(args, setup, &mut others, OwnPlayers::Idle(0), |driver| {
        driver.delegate_players(scenario.players())
    })
}

/// The demo's own scenario would end the session before anyone could join.
fn setup(args: &RunArgs, is_joining: bool) -> Result<Setup, Error> {
    let mut setup = Setup::to_play(args, is_joining)?;
    setup.scenario.take_if(|_| args.scenario.is_none());
    Ok(setup)
}

/// Prints the simulated machines' lines as they come, so that they keep their order among the host's.
#[derive(Clone)]
struct AtOnce(Rc<RefCell<Printer>>);

impl Log for AtOnce {
    fn event(&mut self, event: &Event<'_>) {
        let printer = &mut self.0.borrow_mut();
        printer.event(event);
        printer.flush();
    }
}

fn require_player(scenario: Option<&Scenario>, flag: &str, name: &str) -> Result<(), Error> {
    if scenario.is_none_or(|it| it.players().any(|player| player == name)) {
        return Ok(());
    }
    Err(Error::Usage(format!("{flag}: the scenario has no step `join = {name:?}`")))
}
