//! What the readers of XML share.

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;

/// The attribute with this name, whatever its namespace prefix.
pub(crate) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut attributes = attributes.with_checks(false).map_while(Result::ok);
    let found = attributes.find(|found| found.key.local_name().into_inner() == name)?;
    let value = found.normalized_value(XmlVersion::default());
    Some(value.unwrap_or_else(|_| found.value.clone()).into_owned())
}
