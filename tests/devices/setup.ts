import { obtainProgram } from '../../scripts/setup/programs.js'

export default function setup(project) {
  project.provide('firefox', obtainProgram('firefox-esr', { apt: ['firefox-esr'] }))
  project.provide('geckodriver', obtainProgram('geckodriver', { conda: 'geckodriver' }))
  project.provide('ntfy', obtainProgram('ntfy', { conda: 'ntfy' }))
  obtainProgram('WebKitWebDriver', { apt: ['webkit2gtk-driver'] })
  obtainProgram('xvfb-run', { apt: ['xvfb', 'xauth'] })
  obtainProgram('dbus-run-session', { apt: ['dbus'] })
}
