//! Paths of prims and properties, such as `/Chair/Seat.points`. The root's is empty.

/// A path that was written on the prim `base`, from the root and without variants.
pub(super) fn absolute(base: &str, path: &str) -> String {
    let mut plain = String::new();
    for (number, part) in path.split(['{', '}']).step_by(2).enumerate() {
        if number > 0 && !part.is_empty() && !part.starts_with(['.', '/']) {
            plain.push('/');
        }
        plain.push_str(part);
    }
    if plain.is_empty() || plain.starts_with('/') {
        return plain;
    }
    let mut absolute = base.to_owned();
    for part in plain.split('/') {
        match part {
            "." => {}
            ".." => absolute.truncate(parent(&absolute).len()),
            _ if part.starts_with('.') => absolute.push_str(part),
            _ => absolute = format!("{absolute}/{part}"),
        }
    }
    absolute
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(super) fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !name.is_empty())
}

/// The path that something under the prim `from` has when that prim is put at `to`.
pub(super) fn moved(path: &str, from: &str, to: &str) -> Option<String> {
    let rest = path.strip_prefix(from)?;
    (rest.is_empty() || rest.starts_with(['/', '.'])).then(|| format!("{to}{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_become_absolute_and_lose_their_variants() {
        for (path, expected) in [
            ("/A{look=red}B.points", "/A/B.points"),
            ("/A{look=red}{size=big}.points", "/A.points"),
            ("../Looks/Red", "/Chair/Looks/Red"),
            ("Leg", "/Chair/Seat/Leg"),
            (".inputs:st", "/Chair/Seat.inputs:st"),
            ("", ""),
        ] {
            assert_eq!(absolute("/Chair/Seat", path), expected);
        }
        assert_eq!(moved("/A/B", "/A", "/X/Y").as_deref(), Some("/X/Y/B"));
        assert_eq!(moved("/Ant", "/A", "/X"), None);
    }
}
