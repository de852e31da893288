//! The contracts of effects. An [`Io`] is the linear token for a tree: each effect needs the tree
//! to be at a node for exactly that effect and those operands, and moves past it. After an error
//! nothing is known, so nothing more is allowed. The cryptographic effects are in `primitives/`.

#[cfg(verus_keep_ghost)]
use crate::model::*;
#[cfg(not(verus_keep_ghost))]
use crate::native::text::Inspect;
use crate::*;
use vstd::prelude::*;

verus! {

impl<'a> Io<'a> {
    /// What is left to do in the current subtree.
    pub closed spec fn tree(&self) -> Tree { unknown::<Tree, _, _>(*self) }

    /// What follows each subtree that has been entered.
    pub closed spec fn stack(&self) -> Stack { unknown::<Stack, _, _>(*self) }

    /// Starts on the first half of a sequence.
    #[inline]
    pub fn enter(&mut self)
        requires old(self).tree() is Then,
        ensures
            final(self).tree() == *old(self).tree()->Then_0,
            final(self).stack()
                == Stack::Frame(old(self).tree()->Then_1, Box::new(old(self).stack())),
    { native!({}) }

    /// Goes on to the second half, once the first is done.
    #[inline]
    pub fn leave(&mut self)
        requires old(self).tree() is Done, old(self).stack() is Frame,
        ensures
            final(self).tree() == (old(self).stack()->Frame_0)(old(self).tree()->Done_0),
            final(self).stack() == *old(self).stack()->Frame_1,
    { native!({}) }

    /// Tells an observer that a failure branch was taken.
    #[track_caller]
    #[inline]
    pub fn gave_up(&mut self)
        ensures final(self).tree() == old(self).tree(), final(self).stack() == old(self).stack(),
    { native!(self.observe(danger::Event::GaveUp)) }

    /// The adversary chooses the message and its origin.
    #[track_caller]
    #[inline]
    pub fn receive(&mut self) -> (r: Result<(Public, Address), Error>)
        requires expects(*old(self), receive()),
        ensures advances(*old(self), *final(self), r),
    { native!(self.receive_message()) }

    /// Hands over one message.
    #[track_caller]
    #[inline]
    pub fn send(&mut self, message: &Public, to: &Address) -> (r: Result<(), Error>)
        requires expects(*old(self), send(message.val(), to.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.send_message(message, to)) }

    /// Fresh random bytes.
    pub fn draw(&mut self, n: u64) -> (r: Result<Secret, Error>)
        requires expects(*old(self), draw(n.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.draw_bytes(n)) }

    /// The party's value for a name, the same every time.
    #[inline]
    pub fn name(&mut self, slot: Slot) -> (r: Result<Secret, Error>)
        requires expects(*old(self), name(slot.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.read_name(slot)) }

    /// A public key from the configuration.
    pub fn public_key(&mut self, slot: Slot) -> (r: Result<Public, Error>)
        requires expects(*old(self), public_key(slot.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.read_public_key(slot)) }

    /// The count. It starts at 0, and skips ahead over counts that other parties have had for the
    /// same keys.
    #[inline(always)]
    pub fn counter(&mut self, slot: Slot) -> (r: Result<u64, Error>)
        requires expects(*old(self), counter(slot.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.read_counter(slot)) }

    /// Adds one to a counter, or fails.
    #[inline(always)]
    pub fn increment(&mut self, slot: Slot) -> (r: Result<(), Error>)
        requires expects(*old(self), increment(slot.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.step_counter(slot)) }

    /// A count that `key` has never had, after which the counter is one higher. If the counter has
    /// been read since the last such count, this is the counter's value or an error.
    #[inline(always)]
    pub fn count_for_key(&mut self, slot: Slot, key: &impl Text) -> (r: Result<u64, Error>)
        requires expects(*old(self), count_for_key(slot.val(), key.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.take_count(slot, key.buffer())) }

    /// Ends the def with an error if the empty ticket of `record` is spent under `key`.
    pub fn require_unspent(&mut self, record: Slot, key: &impl Text) -> (r: Result<(), Error>)
        requires expects(*old(self), require_unspent(record.val(), key.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.check_unspent(record, key.buffer())) }

    /// Succeeds at most once for these operands, among all the parties that ever have `key`.
    pub fn spend_ticket(&mut self, record: Slot, key: &impl Text, ticket: &Public)
        -> (r: Result<(), Error>)
        requires expects(*old(self), spend_ticket(record.val(), key.val(), ticket.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.spend_in_tally(record, key.buffer(), ticket, 0)) }

    /// The same for a count. It spends all lower counts too.
    pub fn spend_count(&mut self, record: Slot, key: &impl Text, count: u64)
        -> (r: Result<(), Error>)
        requires expects(*old(self), spend_count(record.val(), key.val(), count.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.spend_in_tally(record, key.buffer(), &[], count)) }

    /// Moves a counter past the counts of `record` that are spent under `key`.
    pub fn skip_spent(&mut self, slot: Slot, record: Slot, key: &impl Text)
        -> (r: Result<(), Error>)
        requires expects(*old(self), skip_spent(slot.val(), record.val(), key.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.resume_counter(slot, record, key.buffer())) }

    /// The table's latest entry for the key, if any.
    pub fn lookup<T: Data + Reflect>(&mut self, slot: Slot, key: &Public)
        -> (r: Result<Option<T>, Error>)
        requires expects(*old(self), lookup(slot.val(), key.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.read_entry(slot, key)) }

    /// Sets a table's entry.
    pub fn write<T: Data + Reflect>(&mut self, slot: Slot, key: &Public, value: &T)
        -> (r: Result<(), Error>)
        requires expects(*old(self), write(slot.val(), key.val(), value.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.write_entry(slot, key, value)) }

    /// The host answers with any value of the right format.
    pub fn host<A: Data + Reflect, T: Data + Reflect>(&mut self, slot: Slot, arguments: A)
        -> (r: Result<T, Error>)
        requires expects(*old(self), host(slot.val(), arguments.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.call_host(slot, &arguments)) }

    /// Ends the def with an error unless a value fits its format.
    #[inline]
    #[track_caller]
    pub fn require(&mut self, fits: bool) -> (r: Result<(), Error>)
        requires expects(*old(self), require(fits.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.fitting(fits.then_some(()))) }

    /// Ends the def with an error if bytes did not decode. Otherwise the answer is their value.
    #[track_caller]
    pub fn accept<T: Data>(&mut self, decoded: Option<T>) -> (r: Result<T, Error>)
        requires expects(*old(self), accept(decoded.val())),
        ensures advances(*old(self), *final(self), r),
    { native!(self.fitting(decoded)) }

    /// Release: all of `x`. The answer is `x`.
    pub fn release(&mut self, x: Secret) -> (r: Result<Public, Error>)
        requires expects(*old(self), release(x.val())),
        ensures advances(*old(self), *final(self), r), yields(r, x.val()),
    { native!({
        audit::released(x.bytes());
        Ok(Public(x.0.released()))
    }) }
}

} // verus!
