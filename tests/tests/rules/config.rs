//! What `server.toml` may say, and what it does.

use pipit_core::{Config, HalfStatus, Limits, Options, Side};
use pipit_reference::MemoryContent;
use pipit_tests::{Mod, raw_server};

use crate::support::*;

const FULL: &str = r#"[session]
mods = ["test:a"]
gamemode = "test:b"
map = "test:c"
[content]
root = "mods"
[limits]
memory_mb = 2
[audio]
enabled = false
muted_mods = ["test:a"]
device = "speakers"
[audio.gain]
effects = 0
environment = 2.0
music = 0.5
interface = 1
voice = 1.5
[mods."test:a"]
disabled-hooks = ["jump"]
[[grants.rule]]
to = "test:a"
verbs = ["read", "write", "remove"]
over = "owner:*"
"#;

fn parse(text: &str) -> Config {
    Config::parse("server.toml", text.as_bytes()).unwrap()
}

/// The last line of each text is the one at fault.
#[track_caller]
fn assert_faults(faults: &[(&str, &str)]) {
    for (text, cause) in faults {
        let fault = Config::parse("server.toml", text.as_bytes()).expect_err(text);
        assert_like(fault, &format!("server.toml:{}:*{cause}*", text.lines().count()));
    }
}

#[test]
fn an_empty_file_means_what_a_missing_one_does() {
    assert_eq!(parse("# nothing yet\n"), Config::default());
}

#[test]
fn every_documented_key_is_read() {
    let config = parse(FULL);
    assert_eq!(config.mods, Some(vec![A.into()]));
    assert_eq!(
        [config.gamemode, config.map, config.content_root, config.audio_device].map(Option::unwrap),
        [B, C, "mods", "speakers"]
    );
    assert_eq!(config.voice_gain, 1.5);
}

#[test]
fn a_byte_order_mark_crlf_and_stray_spaces_change_nothing() {
    let untidy = FULL.replace("\"test:a\"", "\" test:a \"").replace('\n', " \r\n\t");
    assert_eq!(parse(&format!("\u{feff}{untidy}")), parse(FULL));
}

#[test]
fn a_syntax_error_or_an_unknown_key_is_refused_by_name_and_line() {
    assert_faults(&[
        ("[session]\nmods = [test:a]", "not valid TOML"),
        ("[sessions]", "`sessions` is not a key*did you mean `session`?"),
        ("[session]\ngame-mode = 'test:a'", "`game-mode`*did you mean `gamemode`?"),
        ("[content]\npath = 'x'", "`path` is not a key of `content`; use one of `root`"),
        ("[limits]\nmemory-mb = 8", "did you mean `memory_mb`?"),
        ("[audio]\nvolume = 1", "`volume` is not a key of `audio`"),
        ("[audio.gain]\nmaster = 1", "`master` is not a key of `gain`"),
        ("[mods.'test:a']\ndisabled_hooks = []", "did you mean `disabled-hooks`?"),
        ("[[grants.rules]]", "did you mean `rule`?"),
    ]);
}

#[test]
fn a_value_out_of_range_or_an_id_that_is_none_is_refused() {
    assert_faults(&[
        ("[limits]\nmemory_mb = 1", "`memory_mb` must be from 2"),
        ("[limits]\nmemory_mb = -2", "`memory_mb` must be from 2"),
        ("[audio.gain]\nmusic = 2.01", "`music` must be from 0.0 to 2.0"),
        ("[audio.gain]\nvoice = -0.01", "`voice` must be from 0.0 to 2.0"),
        ("[audio.gain]\neffects = nan", "`effects` must be finite"),
        ("[audio]\nenabled = 'no'", "must be true or false"),
        ("[session]\nmods = ['door']", "`door` is not a mod id"),
        ("[mods.door]", "`door` is not a mod id"),
    ]);
}

#[test]
fn a_malformed_grant_is_refused() {
    for (row, cause) in [
        ("verbs = ['read'], over = 'owner:*'", "needs `to`"),
        ("to = 'test:a', over = 'owner:*'", "needs `verbs`"),
        ("to = 'test:a', verbs = ['read']", "needs `over`"),
        ("to = 'test:a', verbs = [], over = 'owner:*'", "`verbs` is empty"),
        ("to = 'test:a', verbs = ['own'], over = 'owner:*'", "`own` is not known"),
        ("to = 'test:a', verbs = ['read'], over = 'test:b'", "\"owner:author:mod\""),
        ("to = 'test:a', verbs = ['read'], over = 'owner:test:*'", "\"owner:author:mod\""),
    ] {
        assert_faults(&[(&format!("[grants]\nrule = [{{ {row} }}]"), cause)]);
    }
}

#[test]
fn a_grant_for_an_absent_mod_warns() {
    let row = |to, over| {
        format!("[[grants.rule]]\nto = '{to}'\nverbs = ['read']\nover = 'owner:{over}'\n")
    };
    let config = [row(A, "*"), row(B, A), row(A, C)].concat();
    let mut game = unhurried([Mod::new(A)]).config(&config).start();
    assert_lines(&complaints(&mut game), &["a grant names test:b, *", "a grant names test:c, *"]);
}

#[test]
fn a_disabled_input_hook_is_silent_and_keeps_its_id_and_any_other_name_warns() {
    let both = Mod::new(A)
        .client("input: trace\ntick: trace")
        .input("jump", &["key:f"])
        .input("duck", &["key:f"]);
    let mut game = unhurried([both])
        .config("[mods.'test:a']\ndisabled-hooks = ['jump', 'on_tick', 'fly']")
        .start();
    let ada = game.join("ada");
    assert_lines(
        &game.tap(ada, "key:f").steps(1).said(A),
        &["input 1 pressed", "input 1 released", "tick 2 *"],
    );
    assert_lines(&complaints(&mut game), &["*`on_tick`*not an input hook of test:a*", "*`fly`*"]);
}

#[test]
fn memory_mb_lowers_the_ceiling_of_a_profile_and_never_raises_it() {
    for (profile, config, mib) in [
        (Limits::DESKTOP, "", 128),
        (Limits::DESKTOP, "limits.memory_mb = 3", 3),
        (Limits::HANDHELD, "limits.memory_mb = 64", 8),
    ] {
        let game = unhurried([]).limits(|it| *it = profile).config(config).start();
        assert_eq!(game.session.limits().half_memory_bytes_max, mib << 20);
    }
}

#[test]
fn memory_grows_to_the_ceiling_and_one_page_more_takes_the_half_out_at_once() {
    let grow = "(drop (memory.grow (i32.sub (i32.const 48) (memory.size))))";
    let half = raw_server(grow, "(drop (memory.grow (i32.const 1)))");
    let growing = Mod::new(A).hooks(Side::Server, &["on_tick"]).half(Side::Server, half);
    let mut game = unhurried([growing]).config("limits.memory_mb = 3").start();
    assert!(game.session.pool_bytes_used() >= 3 << 20);
    assert_lines(&complaints(game.steps(3)), &["*on_tick and is out*ceiling of 3145728"]);
    assert_eq!(
        (status(&game, A, Side::Server), game.session.pool_bytes_used()),
        (HalfStatus::Out, 0)
    );
}

#[test]
fn a_file_at_the_size_limit_is_read_and_one_byte_more_is_refused() {
    let of_size = |bytes| Config::parse("server.toml", &vec![b'#'; bytes]);
    assert_eq!(of_size(1 << 20), Ok(Config::default()));
    assert_like(of_size((1 << 20) + 1).unwrap_err(), "server.toml: *the limit is 1048576");
}

#[test]
fn the_contents_own_file_is_read_up_to_the_profiles_limit() {
    let read = |text: Option<String>| {
        let mut content = MemoryContent::default();
        text.into_iter().for_each(|text| content.insert(Config::PATH, text.into_bytes()));
        Options::read(&content, Limits::MICRO).map(|options| options.config)
    };
    assert_eq!(read(None), Ok(Config::default()));
    assert_eq!(read(Some(format!("{FULL:8192}"))), Ok(parse(FULL)));
    let error = read(Some(format!("{FULL:8193}"))).unwrap_err();
    assert_like(error, "config/server.toml: *the limit is 8192");
}
