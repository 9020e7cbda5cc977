//! Sets of rows, whatever room they were made with.

use std::collections::BTreeSet;

use fastrand::Rng;
use mofn_core::Bits;

#[test]
fn operators_agree_with_sets_of_any_two_lengths() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let [a, b] =
            [(); 2].map(|()| Bits::from_words((0..rng.usize(..4)).map(|_| rng.u64(..)).collect()));
        let set = |bits: &Bits| BTreeSet::from_iter(bits.iter());
        let (x, y) = (set(&a), set(&b));
        assert_eq!(
            [&a & &b, &a | &b, &a ^ &b, &a - &b].each_ref().map(set),
            [&x & &y, &x | &y, &x ^ &y, &x - &y]
        );
        assert_eq!(a.count_in(1..9), x.range(64..).count());
        assert!(a.iter_in(1..9).eq(x.range(64..).copied()));
    }
}
