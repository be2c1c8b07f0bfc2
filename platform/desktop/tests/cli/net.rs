//! `pipit host` and `pipit join` on loopback, and `pipit run` over its simulated network.

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, Stdio};
use std::thread;

use pipit_tests::Mod;

use crate::support::{Desk, Outcome, PIPIT};

const TOKEN: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

/// A `pipit host` on a port of the system's choosing.
struct Host {
    child: Child,
    stderr: BufReader<ChildStderr>,
    address: String,
    /// The line that it tells others to run.
    invitation: String,
}

impl Host {
    fn start(desk: &Desk, arguments: &str, token: &str) -> Self {
        let mut command = desk.command(PIPIT, &format!("host --listen 127.0.0.1:0 {arguments}"));
        command.env("PIPIT_TOKEN", token).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut stderr, mut invitation) =
            (BufReader::new(child.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut invitation).unwrap();
        let address = invitation.split([' ', ';']).nth(2).expect(&invitation).into();
        Self { child, stderr, address, invitation }
    }

    fn join(&self, desk: &Desk, arguments: &str, token: &str) -> Outcome {
        let arguments = format!("join {} {arguments}", self.address);
        Outcome::of(desk.command(PIPIT, &arguments).env("PIPIT_TOKEN", token))
    }

    fn wait(mut self) -> Outcome {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.stderr.read_to_string(&mut stderr).unwrap();
        Outcome { status: self.child.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn the_demo_passes_on_a_host_and_two_joiners_that_have_no_server_half() {
    let (hosts, theirs) = (Desk::with_demo(), Desk::with_demo());
    for half in ["door/door", "keeper/keeper"] {
        std::fs::remove_file(theirs.path(&format!("workshop/pipit/{half}_server.wasm"))).unwrap();
    }
    let flags = "--scenario scenario.toml --profile handheld --strict --json";
    let host = Host::start(&hosts, &format!("{flags} --remote ada --remote bo"), "");
    let [ada, bo] = thread::scope(|scope| {
        let (host, theirs) = (&host, &theirs);
        let join =
            |name| scope.spawn(move || host.join(theirs, &format!("{flags} --name {name}"), ""));
        ["ada", "bo"].map(join).map(|joiner| joiner.join().unwrap().exits(0))
    });
    let host = host.wait().exits(0).says(&["door opened"]).says(&["bo left (quit)"]);
    assert!(!host.stdout.contains("client:"), "the host ran a client half");
    assert_eq!(host.summary()["tick_allocations"], 0);
    for joiner in [ada.says(&["score 1, carrying 0"]), bo.says(&["score 2, carrying 0"])] {
        let summary = joiner.says(&["played pipit:door/sound/slide"]).summary();
        let halves = summary["halves"].as_array().unwrap();
        assert!(halves.len() == 1 && halves[0]["half"] == "client", "{summary}");
        assert_eq!(summary["tick_allocations"], 0);
    }
}

#[test]
fn a_token_keeps_out_those_without_it_and_junk_does_no_harm() {
    let desk = Desk::with([Mod::new("test:a")]);
    desk.write("visit.toml", r#"steps = [{ join = "ada" }, { leave = "ada" }]"#);
    let host = Host::start(&desk, "--scenario visit.toml --remote ada", TOKEN);
    assert!(host.invitation.ends_with("; joiners need the same PIPIT_TOKEN\n"));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    for first in 0..=u8::MAX {
        socket
            .send_to(&[first; 1100][..[0, 18, 1100][usize::from(first % 3)]], &host.address)
            .unwrap();
    }
    host.join(&desk, "", "").exits(1).says(&["no host answered", "PIPIT_TOKEN"]);
    host.join(&desk, "", "secret").exits(2).says(&["64 hexadecimal digits"]);
    let other = Desk::with([Mod::new("test:a").version("0.2.0")]);
    host.join(&other, "", TOKEN).exits(1).says(&["`test:a` is 0.2.0 here and 0.1.0 on the host"]);
    host.join(&desk, "--scenario visit.toml", TOKEN).exits(0).says(&["ada joined"]);
    host.wait().exits(0).says(&["ada left (quit)"]);
}

#[test]
fn an_idle_joiner_ends_with_its_host() {
    let desk = Desk::with([Mod::new("test:a")]);
    desk.write(
        "one.toml",
        r#"steps = [{ expect-log = "cy joined", within = 6000 }, { wait = 30 }]"#,
    );
    let host = Host::start(&desk, "--scenario one.toml", "");
    desk.pipit(&format!("host --listen {}", host.address)).exits(1).says(&["cannot listen on"]);
    for (flags, cause) in
        [("--map test:a", "for the host to choose"), ("--scenario one.toml --name cy", "no step")]
    {
        host.join(&desk, flags, "").exits(2).says(&[cause]);
    }
    host.join(&desk, "--name cy", "").exits(0).says(&["the host ended the session"]);
    host.wait().exits(0);
}

#[test]
fn run_plays_the_demo_over_a_bad_network_the_same_way_each_time() {
    let flags = "run --profile handheld --strict --loss 20 --delay 200 --jitter 50 --duplicate 10";
    let [first, second] = [(); 2].map(|()| Desk::empty().pipit(flags).exits(0));
    assert_eq!(first.transcript(), second.transcript());
    first.says(&["client:bo", "score 2, carrying 0"]).says(&["tick_allocations 0"]);
}

#[test]
fn run_counts_what_fails_on_a_joiner_and_says_when_none_gets_through() {
    let desk = Desk::with([Mod::new("test:a").client("init: panic no")]);
    desk.pipit("run --players 1 --ticks 30 --delay 0 --strict").exits(1).says(&["1 halves failed"]);
    desk.pipit("run --players 1 --ticks 1 --loss 100").exits(1).says(&["player1", "silent"]);
    desk.pipit("run --loss 101").exits(2).says(&["0..=100"]);
}

#[test]
fn the_demo_passes_with_the_longest_delay() {
    Desk::empty().pipit("run --delay 4000 --strict").exits(0).says(&["score 2, carrying 0"]);
}

#[test]
fn a_host_a_joiner_and_a_simulated_run_each_replay_alone() {
    let desk = Desk::with([Mod::new("test:a")
        .request("Ask")
        .server("request: answer yes")
        .client("init: request ask z")]);
    desk.write(
        "visit.toml",
        r#"steps = [{ join = "ada" }, { expect-log = "yes" }, { leave = "ada" }]"#,
    );
    let host = Host::start(&desk, "--scenario visit.toml --remote ada --record host", "");
    let joiner = host.join(&desk, "--scenario visit.toml --name ada --record joiner", "");
    let runs = [
        ("joiner", joiner),
        ("host", host.wait()),
        (
            "simulated",
            desk.pipit("run --scenario visit.toml --loss 20 --delay 200 --record simulated"),
        ),
    ];
    for (name, run) in runs {
        let replay = Desk::empty().write("r", desk.read(name)).pipit("replay r").exits(0);
        assert_eq!(replay.says(&["ada joined"]).transcript(), run.exits(0).transcript());
    }
}
