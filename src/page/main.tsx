import { render, type VNode } from 'preact';
import { pageLinks } from '../loop/page-links.js';
import { Loading } from './parts/states.js';
import { SignInScreen } from './screens/sign-in.js';
import { Shell } from './shell.js';
import { call, token } from './state/api.js';
import { signIn } from './state/session.js';
import { Store, useStore } from './state/store.js';

/** Null while a sign-in link is being followed. */
const hash = new Store<string | null>(null);
const linkProblem = new Store<string | null>(null);

/** A browser that is signed in stays who it is, and leaves the code for another. */
async function redeem(code: string): Promise<void> {
  history.replaceState(null, '', pageLinks.inbox());
  if (token.value) await call('devices', {}).catch(() => {});
  if (!token.value) await signIn({ code }).catch((error: Error) => linkProblem.set(error.message));
}

async function followAddress(): Promise<void> {
  const code = /^#code=(.*)/.exec(location.hash)?.[1];
  if (code) await redeem(code);
  hash.set(location.hash);
}

function App(): VNode {
  const [shown, problem, isSignedIn] = [useStore(hash), useStore(linkProblem), useStore(token) !== null];
  if (shown === null)
    return (
      <main>
        <Loading />
      </main>
    );
  return isSignedIn ? <Shell hash={shown} /> : <SignInScreen linkProblem={problem} />;
}

addEventListener('hashchange', () => void followAddress());
void followAddress();
render(<App />, document.getElementById('app') as HTMLElement);
