//! Prints the times as a table, and draws a chart to the path in its argument, if there is one.

mod chart;
mod race;

use std::{env, fs};

use pipit_speed::bare::Bare;
use pipit_speed::cast::Actor;
use pipit_speed::ours::Stage;
use pipit_speed::peer::Backend;
use pipit_speed::{Runtime, scale};

const LOGIC: [&str; 4] = ["path finding", "flocking", "protobuf coding", "string formatting"];

/// The seconds of Pipit, Pulley, Cranelift and, where it can do the work, bare wasmi.
struct Row {
    work: &'static str,
    seconds: Vec<f64>,
    /// Pipit's time with a stack that is cut, over that with a whole one.
    cut_ratio: f64,
}

impl Row {
    fn times_as_fast_as_pulley(&self) -> f64 {
        self.seconds[1] / self.seconds[0]
    }

    fn print(&self) {
        let cell = |value: Option<f64>| value.map_or(String::new(), |it| format!("{it:.2}"));
        let micros = [0, 1, 2, 3].map(|column| cell(self.seconds.get(column).map(|it| it * 1e6)));
        let ratio = cell(Some(self.times_as_fast_as_pulley()));
        let over_floor = cell(self.seconds.get(3).map(|floor| self.seconds[0] / floor));
        let (work, micros, cut) = (self.work, micros.join(" | "), self.cut_ratio);
        println!("| {work} | {micros} | {ratio} | {over_floor} | {cut:.2} |");
    }
}

fn main() {
    let peers = [Backend::pulley(), Backend::cranelift()];
    let alone = |name| vec![Actor::new(name)];
    let audience = [alone("speaker"), Actor::new("listener").copies(8)].concat();
    let mut rows = Vec::new();
    rows.extend(compare(&["an empty tick"], &alone("idle"), 200, &peers));
    rows.extend(compare(&["a tick with 10 imports"], &alone("imports"), 40, &peers));
    rows.extend(compare(&["a signal heard by 8 mods"], &audience, 10, &peers));
    rows.extend(compare(&["a request and its answer"], &alone("asker"), 20, &peers));
    let logic = compare(&LOGIC, &alone("logic"), 1, &peers);
    let mean = |of: &dyn Fn(&Row) -> f64| logic.iter().map(of).product::<f64>().powf(0.25);
    rows.push(Row {
        work: "game logic, geometric mean",
        seconds: (0..4).map(|column| mean(&|row| row.seconds[column])).collect(),
        cut_ratio: mean(&|row| row.cut_ratio),
    });
    rows.push(loading(&alone("idle"), &peers));

    println!(
        "| work, in µs | Pipit | Pulley | Cranelift | bare wasmi | Pulley ÷ Pipit | Pipit ÷ bare | cut ÷ Pipit |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    rows.iter().chain(&logic).for_each(Row::print);
    if let Some(path) = env::args_os().nth(1) {
        fs::write(path, chart::draw(&rows)).unwrap();
    }

    let crowd = [alone("imports"), Actor::new("idle").without_ticks().copies(1000)].concat();
    let idle = ("1,000 idle halves beside a busy one", [&crowd[..1], &crowd].map(Stage::new));
    for (name, stages) in [idle].into_iter().chain(scale::pairs()) {
        let mut pair = stages.map(|stage| Box::new(stage.start()) as Box<dyn Runtime>);
        let seconds = &race::steps(&mut pair, 4, 1)[0];
        println!("{name}: {:.2} times the time", seconds[1] / seconds[0]);
    }
    let bare = |count| Vec::from_iter(Actor::new("idle").copies(count).iter().map(Bare::start));
    let seconds = &race::steps(&mut [10, 100].map(|it| Box::new(bare(it)) as _), 4, 1)[0];
    println!("10 and 100 mods on bare wasmi: {:.2} times the time", seconds[1] / seconds[0]);
}

/// A cast that does several kinds of work takes them in turn, one each step.
fn compare(works: &[&'static str], cast: &[Actor], batch: u32, peers: &[Backend]) -> Vec<Row> {
    let is_one_half = cast.len() == 1 && Stage::new(cast).players == 0;
    let mut runtimes: Vec<Box<dyn Runtime>> = vec![Box::new(Stage::new(cast).start())];
    runtimes.extend(peers.iter().map(|peer| Box::new(peer.start(cast)) as _));
    runtimes.extend(is_one_half.then(|| Box::new(Bare::start(&cast[0])) as _));
    let seconds = race::steps(&mut runtimes, batch, works.len());

    // A race of its own, since each further contender leaves the others a colder cache.
    let mut pair = whole_and_cut(cast).map(|it| Box::new(it.start()) as Box<dyn Runtime>);
    let cut_ratios = race::steps(&mut pair, batch, works.len()).into_iter().map(|it| it[1] / it[0]);
    runtimes.extend(pair);

    let ours = runtimes[0].said();
    assert!(ours.lines > 0, "{works:?} logged nothing to compare");
    runtimes.iter_mut().for_each(|it| assert_eq!(it.said(), ours, "{works:?}"));
    let rows = works.iter().zip(seconds).zip(cut_ratios);
    rows.map(|((work, seconds), cut_ratio)| Row { work, seconds, cut_ratio }).collect()
}

fn loading(cast: &[Actor], peers: &[Backend]) -> Row {
    let mut seconds = race::medians(15, 1, 2 + peers.len(), |contender| {
        match whole_and_cut(cast).into_iter().nth(contender) {
            Some(stage) => race::seconds(|| stage.start()).0,
            None => race::seconds(|| peers[contender - 2].start(cast)).0,
        }
    })
    .remove(0);
    let cut_ratio = seconds.remove(1) / seconds[0];
    Row { work: "from bytes to init done", seconds, cut_ratio }
}

fn whole_and_cut(cast: &[Actor]) -> [Stage; 2] {
    [Stage::new(cast), Stage::new(cast).cramped()]
}
