//! Weighs the codebooks of a Vorbis setup header, in which a few bytes can ask for terabytes.

/// Entries times dimensions, in all of them.
const VALUES_MAX: u64 = 1 << 20;
/// Each packet can cost this much for each bit of it.
const DIMENSIONS_MAX: u64 = 256;
/// The packet's type, and `vorbis`.
const SIGNATURE_BYTES: usize = 7;
const CODEWORD_BITS_MAX: u64 = 32;

pub(super) fn check(setup: &[u8]) -> Result<(), String> {
    let mut bits = Bits { bytes: setup, position: 8 * SIGNATURE_BYTES as u64 };
    let (damaged, mut values) = ("its codebooks are damaged", 0);
    for _ in 0..=bits.take(8).ok_or(damaged)? {
        let (dimensions, entries) = bits.size().ok_or(damaged)?;
        values += entries * dimensions;
        if values > VALUES_MAX {
            return Err(format!("its codebooks are past the limit of {VALUES_MAX} values"));
        }
        bits.skip_lengths(entries)
            .and_then(|()| bits.skip_table(dimensions, entries))
            .ok_or(damaged)?;
    }
    Ok(())
}

/// Read from the lowest bit of each byte. Each method gives `None` for damage.
struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl Bits<'_> {
    fn take(&mut self, count: u32) -> Option<u64> {
        (0..count).try_fold(0, |value, place| {
            let byte = self.bytes.get((self.position / 8) as usize)?;
            let bit = u64::from(byte >> (self.position % 8) & 1);
            self.position += 1;
            Some(value | bit << place)
        })
    }

    /// The dimensions and entries of the next codebook. With no dimensions, decoding would not advance.
    fn size(&mut self) -> Option<(u64, u64)> {
        let (_pattern, dimensions, entries) = (self.take(24)?, self.take(16)?, self.take(24)?);
        (1..=DIMENSIONS_MAX).contains(&dimensions).then_some((dimensions, entries))
    }

    fn skip_lengths(&mut self, entries: u64) -> Option<()> {
        let is_ordered = self.take(1)? == 1;
        if is_ordered {
            // Runs of entries, each with codewords a bit longer than the last.
            let mut left = entries;
            for _ in self.take(5)?..CODEWORD_BITS_MAX {
                left = left.checked_sub(self.take(u64::BITS - left.leading_zeros())?)?;
            }
            return (left == 0).then_some(());
        }
        let is_sparse = self.take(1)? == 1;
        for _ in 0..entries {
            if !is_sparse || self.take(1)? == 1 {
                self.take(5)?;
            }
        }
        Some(())
    }

    fn skip_table(&mut self, dimensions: u64, entries: u64) -> Option<()> {
        let fits = |side: &u64| side.checked_pow(dimensions as u32).is_some_and(|it| it <= entries);
        let count = match self.take(4)? {
            0 => return Some(()),
            // The side of the largest lattice that the entries fill.
            1 => (1..).take_while(fits).count() as u64,
            2 => entries * dimensions,
            _ => return None,
        };
        let (_least, _step) = (self.take(32)?, self.take(32)?);
        let (value_bits, _is_sequence) = (self.take(4)? + 1, self.take(1)?);
        self.position += count * value_bits;
        Some(())
    }
}
