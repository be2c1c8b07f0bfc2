//! Writes the kit's models and sounds into a folder, for an engine's pipeline to cook.

use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("give the folder to write into")?);
    for (path, bytes) in pipit_kit::files() {
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&folder))?;
        fs::write(&file, bytes)?;
        println!("{}", file.display());
    }
    Ok(())
}
