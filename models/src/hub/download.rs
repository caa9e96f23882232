//! One file from the hub: resumed where it broke off, and given its name only once it is checked.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::client::{Client, network_error};
use super::retry::with_retries;
use crate::digest::Digests;
use crate::lock::Lock;
use crate::progress::Report;
use crate::snapshot::RemoteFile;
use crate::{Error, Progress, Result};

pub(super) fn download(
    client: &Client,
    url: &str,
    file: &RemoteFile,
    checksum: &str,
    blob: &Path,
    lock: &Lock,
    progress: Report,
) -> Result<()> {
    let draft = lock.draft_of(blob)?;
    let partial = &draft.path;
    loop {
        let resumed = size_of(partial) > 0;
        with_retries(
            || transfer(client, url, file, partial, progress),
            || size_of(partial),
        )?;
        let actual = Digests::fresh()
            .like(checksum, partial)
            .map_err(Error::reading(partial))?;
        if actual == checksum {
            return fs::rename(partial, blob).map_err(Error::writing(blob));
        }
        fs::remove_file(partial).map_err(Error::writing(partial))?;
        // The fault may lie in what an earlier run left, so that case gets a fresh start.
        if !resumed {
            return Err(Error::Mismatch {
                url: url.to_owned(),
                expected: format!("checksum {checksum}"),
                actual: format!("a file with checksum {actual}"),
            });
        }
    }
}

fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Brings `partial` to the file's full size.
fn transfer(
    client: &Client,
    url: &str,
    file: &RemoteFile,
    partial: &Path,
    progress: Report,
) -> Result<()> {
    let total_bytes = file.size_bytes;
    let present_bytes = size_of(partial);
    if present_bytes >= total_bytes && partial.exists() {
        return Ok(());
    }
    let response = client.get(url, present_bytes)?;
    // A server that ignores the range sends the whole file.
    let mut done_bytes = if response.status() == 206 {
        present_bytes
    } else {
        0
    };
    let wrong_size = |actual: String| Error::Mismatch {
        url: url.to_owned(),
        expected: format!("a file of {total_bytes} bytes"),
        actual,
    };
    if let Some(length) = response.body().content_length()
        && length != total_bytes - done_bytes
    {
        return Err(wrong_size(format!(
            "{} bytes",
            done_bytes.saturating_add(length)
        )));
    }

    let failed = Error::writing(partial);
    let mut output = File::options()
        .create(true)
        .write(true)
        .truncate(done_bytes == 0)
        .open(partial)
        .map_err(&failed)?;
    output.seek(SeekFrom::Start(done_bytes)).map_err(&failed)?;
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 18];
    loop {
        progress(Progress::Download {
            file: &file.name,
            done_bytes,
            total_bytes,
        });
        let count = body.read(&mut buffer).map_err(|error| {
            network_error(
                url,
                format!("{error}, after {done_bytes} of {total_bytes} bytes"),
            )
        })?;
        if count == 0 {
            break;
        }
        done_bytes += count as u64;
        if done_bytes > total_bytes {
            return Err(wrong_size("more bytes".to_owned()));
        }
        output.write_all(&buffer[..count]).map_err(&failed)?;
    }
    if done_bytes < total_bytes {
        return Err(network_error(
            url,
            format!("it ended after {done_bytes} of {total_bytes} bytes"),
        ));
    }
    output.sync_all().map_err(&failed)
}
