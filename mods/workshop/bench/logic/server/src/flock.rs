//! Birds that keep apart from, align with and close in on their neighbours.

const BIRDS: usize = 48;
const SIGHT: f32 = 6.0;

#[derive(Clone, Copy)]
struct Bird {
    at: [f32; 2],
    heading: [f32; 2],
}

/// A checksum of where the flock is after a few moves.
pub fn fly(seed: u32) -> u32 {
    let mut next = crate::numbers(seed);
    let mut spot = || (next() % 2000) as f32 / 100.0;
    let mut flock = [(); BIRDS].map(|()| Bird { at: [spot(), spot()], heading: [1.0, 0.0] });
    for _ in 0..3 {
        flock = flock.map(|bird| moved(bird, &flock));
    }
    flock.iter().fold(0, |sum, bird| sum.rotate_left(1) ^ bird.at[0].to_bits())
}

fn moved(Bird { at, heading }: Bird, flock: &[Bird]) -> Bird {
    let [mut x, mut y] = heading;
    for other in flock {
        let (dx, dy) = (other.at[0] - at[0], other.at[1] - at[1]);
        let distance = (dx * dx + dy * dy).sqrt();
        if distance > 0.0 && distance < SIGHT {
            let pull = 0.01 - 0.05 / (distance * distance);
            x += dx * pull + other.heading[0] * 0.05;
            y += dy * pull + other.heading[1] * 0.05;
        }
    }
    let speed = (x * x + y * y).sqrt().max(0.01);
    Bird { at: [at[0] + x / speed, at[1] + y / speed], heading: [x / speed, y / speed] }
}
