// What each step asks for. A proof alone is not enough, since a program that does nothing is secure.
import type { Answer } from "./judge";

export function tokenArrives(answer: Answer): void {
  answer.delivers(answer.name("token", "nonce", answer.alice), answer.bob);
}

export function tokenAndPinArrive(answer: Answer): void {
  tokenArrives(answer);
  answer.delivers(answer.name("pin", "nonce", answer.alice), answer.bob);
}

export async function bobReturnsTheToken(answer: Answer, { inAStruct = false } = {}): Promise<void> {
  const { alice, bob } = answer;
  const token = answer.name("token", "nonce", alice);
  const key = answer.name("k", "enckey", alice, bob);
  answer.fallsOnlyWith(token, [key]);
  if (inAStruct) answer.travelsInAStruct(token, bob);
  await answer.returns(bob, token, `Name(${token})`, [key]);
}

export const bobParsesTheToken = (answer: Answer): Promise<void> => bobReturnsTheToken(answer, { inAStruct: true });

export async function aliceReturnsBobsShare(answer: Answer): Promise<void> {
  const y = answer.name("y", "DH", answer.bob);
  const bobId = answer.name("bob_id", "sigkey", answer.bob);
  answer.fallsOnlyWith(y, []);
  answer.fallsOnlyWith(bobId, []);
  await answer.returns(answer.alice, `dhpk(${y})`, `dhpk(${y})`, [bobId]);
}

export async function bobReturnsTheLetter(answer: Answer): Promise<void> {
  const { alice, bob } = answer;
  const letter = answer.name("letter", "nonce", alice);
  const [x, y] = [answer.name("x", "DH", alice), answer.name("y", "DH", bob)];
  const [aliceId, bobId] = [answer.name("alice_id", "sigkey", alice), answer.name("bob_id", "sigkey", bob)];
  answer.fallsOnlyWith(letter, [x, y, aliceId, bobId]);
  answer.fallsOnlyWith(x, [bobId]);
  answer.fallsOnlyWith(y, [aliceId]);
  answer.fallsOnlyWith(aliceId, []);
  answer.fallsOnlyWith(bobId, []);
  await answer.returns(bob, letter, `Name(${letter})`, [x, y]);
}

export async function bobObeysOnlyAlice(answer: Answer): Promise<void> {
  const { alice, bob } = answer;
  answer.statesAgreement();
  const key = answer.name("k", "mackey", alice, bob);
  answer.fallsOnlyWith(key, []);
  await answer.returnsOnlyWhatCameFrom(bob, alice, key);
}
