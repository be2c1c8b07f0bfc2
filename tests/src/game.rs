//! A session on the reference platform, with the short words that tests want.

use pipit_core::{
    Config, HalfReport, LeaveReason, Level, Limits, LoadError, Loader, Options, Pack, PlayerId,
    Save, Session, Side,
};
use pipit_reference::{Driver, Failure, MemoryContent, Reference, Scenario};

use crate::{Boards, Line, Mod, Record};

/// What a session is loaded from.
#[derive(Clone)]
pub struct Workshop {
    /// The files.
    pub content: MemoryContent,
    /// The desktop profile, except that a call is cut off after 20 steps' fuel instead of 400.
    pub options: Options,
}

impl Workshop {
    /// These mods, and no configuration.
    pub fn of(mods: impl IntoIterator<Item = Mod>) -> Self {
        let mut content = MemoryContent::default();
        mods.into_iter().for_each(|it| it.install(&mut content));
        let mut options = Options::new(Limits::DESKTOP);
        options.limits.call_fuel_max = 20 * options.limits.step_fuel;
        Self { content, options }
    }

    /// Sets the text of `server.toml`.
    pub fn config(mut self, toml: &str) -> Self {
        self.options.config =
            Config::parse("server.toml", toml.as_bytes()).expect("the configuration parses");
        self
    }

    /// Changes the limits.
    pub fn limits(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        change(&mut self.options.limits);
        self
    }

    /// Loads the session, and runs nothing.
    pub fn load(self) -> Result<Game, LoadError> {
        let mut platform = Reference::new(self.content, Record::default(), &self.options.limits);
        Ok(Game { session: Loader::new(self.options).finish(&mut platform)?, platform })
    }

    /// Lets its session be saved.
    pub fn savable(mut self) -> Self {
        self.options.is_savable = true;
        self
    }

    /// Resumes a save on a new platform.
    pub fn resume(self, save: &[u8]) -> Result<Game, LoadError> {
        let mut platform = Reference::new(self.content, Record::default(), &self.options.limits);
        Ok(Game {
            session: Save::open(save)?.resume(self.options).finish(&mut platform)?,
            platform,
        })
    }

    /// Loads the session, and spends one step's fuel on `init` at tick 0.
    #[track_caller]
    pub fn start(self) -> Game {
        let mut game = self.load().expect("the session loads");
        game.run();
        game
    }

    /// Loads the session, and plays these steps of a scenario to their end. Where the [`Boards`]
    /// are to play every one, a scenario that fits and passes under `handheld` is also played on them.
    #[track_caller]
    pub fn play(self, steps: &str) -> Result<Game, Failure> {
        let scenario = format!("steps = [{steps}]").into_bytes();
        let device = Self { options: Options::new(Limits::HANDHELD), ..self.clone() };
        let game = self.play_here(&scenario)?;
        // The firmware is built without `legacy`.
        let fits = |pack: &Vec<u8>| !pack.windows(10).any(|bytes| bytes == b"addon.toml");
        if let Some(boards) = std::env::var_os("BOARD_SCENARIOS").and_then(|_| Boards::find())
            && let Some(pack) = Pack::build(&device.content).ok().filter(fits)
            && boards.have_room_for(&pack, "handheld")
            && let Ok(here) = device.play_here(&scenario)
        {
            boards.assert_agree(&pack, &scenario, "handheld", here.session.transcript());
        }
        Ok(game)
    }

    #[track_caller]
    pub(crate) fn play_here(self, scenario: &[u8]) -> Result<Game, Failure> {
        let scenario = Scenario::parse("scenario.toml", scenario).expect("the scenario parses");
        let mut platform = Reference::new(self.content, Record::default(), &self.options.limits);
        let (mut driver, fuel) = (Driver::new(scenario), self.options.limits.step_fuel);
        let loaded = Loader::new(self.options).finish(&mut driver.watching(&mut platform));
        let mut session = loaded.expect("the session loads");
        session.run(&mut driver.watching(&mut platform), fuel);
        while driver.advance(&mut session, &mut platform)? {
            session.step(&mut driver.watching(&mut platform), fuel);
        }
        Ok(Game { session, platform })
    }
}

/// A running session.
pub struct Game {
    /// The session.
    pub session: Session,
    /// Its platform.
    pub platform: Reference<MemoryContent, Record>,
}

impl Game {
    /// Spends one step's fuel, with no tick.
    pub fn run(&mut self) {
        let fuel = self.session.limits().step_fuel;
        self.session.run(&mut self.platform, fuel);
    }

    /// Takes this many steps.
    pub fn steps(&mut self, count: u64) -> &mut Self {
        let fuel = self.session.limits().step_fuel;
        (0..count).for_each(|_| _ = self.session.step(&mut self.platform, fuel));
        self
    }

    /// Joins a bot, and takes a step.
    pub fn join(&mut self, name: &str) -> PlayerId {
        let player = self.session.join(&mut self.platform, name, None).expect("the player joins");
        self.steps(1);
        player
    }

    /// Has a player quit, and takes a step.
    pub fn leave(&mut self, player: PlayerId) {
        self.session.leave(player, LeaveReason::Quit);
        self.steps(1);
    }

    /// Puts a control down and up again, and takes no step.
    pub fn tap(&mut self, player: PlayerId, control: &str) -> &mut Self {
        for is_down in [true, false] {
            self.session.set_control(
                &mut self.platform,
                player,
                control.parse().expect("the control exists"),
                is_down,
            );
        }
        self
    }

    /// The bytes of a save.
    #[track_caller]
    pub fn save(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.session.save(&mut self.platform, &mut |piece| bytes.extend(piece)).expect("it saves");
        bytes
    }

    /// Every event so far.
    pub fn lines(&mut self) -> &mut Vec<Line> {
        &mut self.platform.log().0
    }

    /// What a mod has logged, in any realm.
    pub fn said(&mut self, mod_id: &str) -> Vec<String> {
        self.texts(|line| line.speaker == mod_id)
    }

    /// What a mod has logged in one realm, such as `server` or `client:ada`.
    pub fn said_in(&mut self, realm: &str, mod_id: &str) -> Vec<String> {
        self.texts(|line| line.speaker == mod_id && line.realm == realm)
    }

    /// What the host has said from `level` up.
    pub fn host_said(&mut self, level: Level) -> Vec<String> {
        self.texts(|line| line.speaker == "host" && line.level >= level)
    }

    /// The counters of one half.
    #[track_caller]
    pub fn report(&self, mod_id: &str, side: Side) -> &HalfReport {
        self.session
            .reports()
            .iter()
            .find(|it| it.mod_id == mod_id && it.side == side)
            .expect("the half is declared")
    }

    fn texts(&mut self, is_wanted: impl Fn(&Line) -> bool) -> Vec<String> {
        self.lines().iter().filter(|line| is_wanted(line)).map(|line| line.text.clone()).collect()
    }
}
