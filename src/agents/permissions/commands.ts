// The commands that each permission allows and denies.

const words = (text: string): string[] => text.trim().split(/\s+/);
const phrases = (text: string): string[] => text.trim().split(/\s*[,\n]\s*/);

/** Allowed at every level. Most CLIs have a list like this of their own. */
export const LOOKING = phrases(`
  ls, pwd, cat, head, tail, wc, grep, git status, git diff, git log, git show
`);

/** Commands that change nothing but the shell itself. */
export const BUILT_INS = words(`
  cd pushd popd echo printf true false : test [ export unset set local declare read shift wait exit return break
  continue for type
`);

const SHELL_TOOLS = words(`
  ls pwd cat head tail wc grep egrep fgrep rg fd find tree stat file du df sed awk gawk cut tr sort uniq comm paste
  join column nl tac rev fold fmt seq expr bc diff cmp patch jq yq xxd od hexdump strings base64 iconv md5sum shasum
  sha1sum sha256sum basename dirname realpath readlink which whoami id uname hostname nproc date sleep yes ps pgrep
  lsof kill jobs trap hash ulimit umask printenv mktemp mkdir touch cp mv rm rmdir unlink ln chmod tee truncate tar
  zip unzip gzip gunzip zcat xz curl wget git sqlite3 openssl sh bash zsh dash source . eval env time timeout nice
  nohup command exec stdbuf xargs
`);

const TOOLCHAINS = words(`
  node npm npx pnpm pnpx yarn corepack bun bunx deno tsc tsx ts-node eslint prettier biome jest vitest mocha vite
  playwright turbo nx nvm
  python python3 pip pip3 pipx uv uvx poetry pdm hatch pipenv conda mamba micromamba virtualenv pytest tox nox ruff
  black isort flake8 pylint mypy pyright coverage alembic django-admin flask uvicorn pre-commit
  cargo rustc rustup rustfmt go gofmt goimports golangci-lint staticcheck
  java javac jar mvn gradle kotlin kotlinc scala sbt clojure lein dotnet
  ruby gem bundle bundler rake rails rspec rubocop php composer phpunit perl prove lua luarocks Rscript julia
  make cmake ctest ninja meson bazel just task mise cc c++ gcc g++ clang clang++ clang-format clang-tidy pkg-config
  swift xcodebuild xcrun pod dart flutter mix elixir erl rebar3 ghc cabal stack dune opam zig
  shellcheck shfmt bats protoc buf
`);

/** For starting an app and looking at it. */
const SERVERS_AND_BROWSERS = words(`
  next nuxt astro serve http-server gunicorn hypercorn fastapi streamlit puma rackup hugo jekyll setsid ss netstat
  chromium chromium-browser chrome google-chrome google-chrome-stable firefox
`);

/** The programs that permission `develop` allows, beside the project's own scripts. */
export const DEVELOP_PROGRAMS = [...BUILT_INS, ...SHELL_TOOLS, ...TOOLCHAINS, ...SERVERS_AND_BROWSERS];

/** What `develop` denies even so: becoming root, pushing and publishing. */
export const FORBIDDEN = phrases(`
  sudo, doas, su
  git push, git send-pack, git send-email, git subtree push, git lfs push
  npm publish, npm unpublish, npm deprecate, npm dist-tag, pnpm publish, pnpm unpublish, yarn publish, yarn npm publish
  bun publish, deno publish, jsr publish, lerna publish, changeset publish, semantic-release, nx release
  twine upload, uv publish, poetry publish, pdm publish, hatch publish, cargo publish, cargo yank, gem push, gem yank
  rake release, mvn deploy, mvnw deploy, gradle publish, gradlew publish, sbt publish, lein deploy, dotnet nuget push
  mix hex.publish, dart pub publish, flutter pub publish, pod trunk push, cabal upload, stack upload, luarocks upload
  buf push
`);

/** Where toolchains keep what they download, relative to the home folder. */
export const PACKAGE_CACHES = words(`
  .npm .cache Library/Caches .local/share/pnpm Library/pnpm .yarn/berry .bun/install .local/share/uv .cargo go/pkg
  .m2 .gradle .nuget .gem .bundle .composer .hex .pub-cache
`);
