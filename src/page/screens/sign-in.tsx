import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Heading } from '../parts/bits.js';
import { Notice } from '../parts/states.js';
import { signIn } from '../state/session.js';

/** `linkProblem` says why the link that led here did not sign in. */
export function SignInScreen({ linkProblem }: { linkProblem: string | null }): VNode {
  const [key, setKey] = useState('');
  const [problem, setProblem] = useState<string | null>(null);
  function onSubmit(event: Event): void {
    event.preventDefault();
    signIn({ key }).catch((error: Error) => setProblem(error.message));
  }
  return (
    <main class="sign-in">
      <img src="/icon.svg" alt="" width={44} height={44} />
      <Heading title="Sign in to ralph-client" />
      {(problem ?? linkProblem) && <Notice tone="bad">{problem ?? linkProblem}</Notice>}
      <p>
        Open the link that <code>ralph-client web</code> prints. Enter in its terminal prints a new one.
      </p>
      <form class="card form" onSubmit={onSubmit}>
        <label for="key">Or give the key that you got from this machine's owner</label>
        <input
          id="key"
          type="password"
          required
          autocomplete="off"
          value={key}
          onInput={({ currentTarget }) => setKey(currentTarget.value)}
        />
        <div class="buttons">
          <button class="primary">Sign in</button>
        </div>
      </form>
    </main>
  );
}
