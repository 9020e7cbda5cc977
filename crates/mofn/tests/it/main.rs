//! Tests of the public API.

mod concepts;
mod conditional;
mod demands;
mod evaluation;
mod evidence;
mod intervals;
mod invariants;
mod knowledge;
mod noisy;
mod paper;
mod scores;
mod seams;
mod shapes;
mod steering;
mod ties;
