//! Prints what each of the benchmark's mods is charged, over what it runs. More than 1.25 fails.

use pipit_speed::cast::Actor;
use pipit_tests::Metered;

fn main() {
    for cast in ["idle", "imports", "speaker listener", "asker", "logic"] {
        let mods: Vec<_> = cast.split(' ').map(|name| Actor::new(name).as_mod()).collect();
        Metered::of(&mods, r#"steps = [{ join = "ada" }, { wait = 200 }]"#).assert_fair(cast);
    }
}
