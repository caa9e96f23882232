//! Some of a scene's triangles.

use std::cell::OnceCell;
use std::ops::Range;

use glam::{DMat3, DVec3};
use shapeclip_formats::scene::Surface;

use crate::measure::{Aabb, corners, triangle_area};

/// A surface in which vertices at one position count as one, as they must in a soup of triangles.
pub(super) struct Welded<'a> {
    pub surface: &'a Surface,
    /// For each vertex, the first one at its position. Most meshes never need it.
    firsts: OnceCell<Vec<u32>>,
}

impl<'a> Welded<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        Self {
            surface,
            firsts: OnceCell::new(),
        }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        corners(self.surface, &self.surface.triangles[triangle as usize])
    }

    /// The triangle's vertices, numbered so that equal positions get equal numbers.
    #[inline]
    pub fn joints(&self, triangle: u32) -> [usize; 3] {
        let firsts = self.firsts.get_or_init(|| self.surface.weld_map());
        self.surface.triangles[triangle as usize].map(|vertex| firsts[vertex as usize] as usize)
    }
}

#[derive(Clone)]
pub(super) struct Submesh<'a> {
    pub welded: &'a Welded<'a>,
    /// In rising order.
    indices: Vec<u32>,
}

/// The golden-ratio low-discrepancy sequence: it covers 0 to 1 evenly, and does not alias with a grid.
pub(super) fn golden(step: usize) -> f64 {
    (step as f64 * 0.618_033_988_749_895).fract()
}

impl<'a> Submesh<'a> {
    pub fn all_of(welded: &'a Welded<'a>) -> Self {
        let indices = (0..welded.surface.triangles.len() as u32).collect();
        Self { welded, indices }
    }

    /// Other triangles of the same scene.
    pub fn with(&self, indices: impl IntoIterator<Item = u32>) -> Self {
        let mut indices: Vec<u32> = indices.into_iter().collect();
        indices.sort();
        Self {
            welded: self.welded,
            indices,
        }
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> + Clone {
        self.indices.iter().copied()
    }

    pub fn into_indices(self) -> Vec<u32> {
        self.indices
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> + Clone {
        self.indices().map(|index| self.welded.corners(index))
    }

    pub fn points(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.triangles().flatten()
    }

    pub fn area(&self) -> f64 {
        self.triangles().map(triangle_area).sum()
    }

    pub fn extent(&self) -> Aabb {
        Aabb::of(self.points())
    }

    pub fn extent_in(&self, frame_from_file: DMat3) -> Aabb {
        Aabb::of(self.points().map(|point| frame_from_file * point))
    }

    /// At most `most` triangles from all over the submesh.
    pub fn thinned(&self, most: usize) -> Self {
        if self.len() <= most {
            return self.clone();
        }
        self.with((0..most).map(|step| self.indices[(golden(step) * self.len() as f64) as usize]))
    }

    /// `keeps` is asked in the order of [`Self::indices`].
    pub fn filter(&self, mut keeps: impl FnMut(u32) -> bool) -> Self {
        Self {
            welded: self.welded,
            indices: self.indices().filter(|&index| keeps(index)).collect(),
        }
    }

    pub fn within(&self, ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let place = |bound: usize| self.indices.partition_point(|&i| (i as usize) < bound);
        let slices = ranges.flat_map(|range| &self.indices[place(range.start)..place(range.end)]);
        self.with(slices.copied())
    }

    /// The two must not overlap.
    pub fn and(&self, more: &Self) -> Self {
        self.with(self.indices().chain(more.indices()))
    }

    pub fn without(&self, some: &Self) -> Self {
        let mut going = some.indices().peekable();
        self.filter(|index| {
            while going.next_if(|&next| next < index).is_some() {}
            going.peek() != Some(&index)
        })
    }

    pub fn without_all<'s>(&'s self, some: impl IntoIterator<Item = &'s Self>) -> Self {
        self.without(&self.with(some.into_iter().flat_map(Self::indices)))
    }
}
