//! Look-ups by local name, which serve the strict and the transitional namespaces alike.

use std::str::FromStr;

use roxmltree::{Document, Node};

use crate::{ConvertError, error::Result};

/// Refuses a DTD, and with it entity expansion.
pub fn parse(xml: &str) -> Result<Document<'_>> {
    Document::parse(xml).map_err(ConvertError::damaged)
}

pub trait NodeExt<'a>: Sized {
    fn name(self) -> &'a str;
    fn attr(self, name: &str) -> Option<&'a str>;
    /// An attribute such as `r:id`, which can stand beside a plain `id`.
    fn relationship(self, name: &str) -> Option<&'a str>;
    fn child(self, name: &str) -> Option<Self>;
    fn descendant(self, name: &str) -> Option<Self>;
    /// The descendants of that name, in order, without those nested in one another.
    fn outermost(self, name: &str) -> Vec<Self>;

    fn parsed<T: FromStr>(self, name: &str) -> Option<T> {
        self.attr(name)?.parse().ok()
    }

    /// Word keeps each property in the `val` of a child.
    fn property<T: FromStr>(self, name: &str) -> Option<T> {
        self.child(name)?.parsed("val")
    }
}

impl<'a> NodeExt<'a> for Node<'a, 'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|attr| attr.name() == name).map(|attr| attr.value())
    }

    fn relationship(self, name: &str) -> Option<&'a str> {
        self.attributes()
            .filter(|attr| attr.namespace().is_some_and(|uri| uri.ends_with("/relationships")))
            .find(|attr| attr.name() == name)
            .map(|attr| attr.value())
    }

    fn child(self, name: &str) -> Option<Self> {
        self.children().find(|node| node.name() == name)
    }

    fn descendant(self, name: &str) -> Option<Self> {
        self.descendants().find(|node| node.name() == name)
    }

    fn outermost(self, name: &str) -> Vec<Self> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.children().rev().collect();
        while let Some(node) = pending.pop() {
            if node.name() == name {
                found.push(node);
            } else {
                pending.extend(node.children().rev());
            }
        }
        found
    }
}
