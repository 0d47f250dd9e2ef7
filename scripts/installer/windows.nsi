; The Windows installer, for this user alone. build.py defines PAYLOAD, VERSION, INSTALLER and PACKER.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode ; not every NSIS has it, and Wine then needs no 32-bit half
!else
  Unicode true
!endif
SetCompressor /SOLID ${PACKER}
SetCompressorDictSize 64
!include MUI2.nsh
!include WinVer.nsh

Name simgui
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\simgui"
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "simgui ${VERSION}"

!define HOME "$INSTDIR\simgui-python"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\simgui"
!define MUI_ICON "${PAYLOAD}/simgui.ico"
!define MUI_UNICON "${PAYLOAD}/simgui.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PAYLOAD}/../banner.bmp"
!define MUI_WELCOMEPAGE_TEXT "simgui is a neural-network sandbox.$\n$\nIt will be installed for you alone, in $INSTDIR."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION Start
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail message
  MessageBox MB_ICONSTOP "${message}" /SD IDOK
  SetErrorLevel 1
  Abort "${message}"
!macroend

; A program that is running cannot be opened for writing.
!macro RequireClosed program
  ${If} ${FileExists} "${HOME}\${program}"
    ClearErrors
    FileOpen $0 "${HOME}\${program}" a
    ${If} ${Errors}
      !insertmacro Fail "simgui is running. Close it, and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

!macro RemovePython
  !insertmacro RequireClosed python.exe
  !insertmacro RequireClosed pythonw.exe
  SetDetailsPrint none ; naming each of many thousand files takes longer than the work
  RMDir /r "${HOME}"
!macroend

; Other programs use these suffixes too, so the earlier owner gets its own back.
!macro Associate suffix noun
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ${If} $0 != "simgui.${noun}"
    WriteRegStr HKCU "${CLASSES}\simgui.${noun}" Earlier $0
  ${EndIf}
  WriteRegStr HKCU "${CLASSES}\${suffix}" "" "simgui.${noun}"
  WriteRegStr HKCU "${CLASSES}\simgui.${noun}" "" "simgui ${noun}"
  WriteRegStr HKCU "${CLASSES}\simgui.${noun}\DefaultIcon" "" "${HOME}\simgui.ico"
  WriteRegStr HKCU "${CLASSES}\simgui.${noun}\shell\open" FriendlyAppName simgui
  WriteRegStr HKCU "${CLASSES}\simgui.${noun}\shell\open\command" "" '"${HOME}\pythonw.exe" -I -m simgui --desktop "%1"'
!macroend

!macro Dissociate suffix noun
  ReadRegStr $0 HKCU "${CLASSES}\${suffix}" ""
  ReadRegStr $1 HKCU "${CLASSES}\simgui.${noun}" Earlier
  ${If} $0 == "simgui.${noun}"
    ${If} $1 == ""
      DeleteRegValue HKCU "${CLASSES}\${suffix}" ""
      DeleteRegKey /ifempty HKCU "${CLASSES}\${suffix}"
    ${Else}
      WriteRegStr HKCU "${CLASSES}\${suffix}" "" $1
    ${EndIf}
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\simgui.${noun}"
!macroend

!macro ForFileTypes action
  !insertmacro ${action} .net network
  !insertmacro ${action} .wld world
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Fail "simgui needs Windows 10 or later."
  ${EndIf}
FunctionEnd

Function Start
  Exec '"${HOME}\pythonw.exe" -I -m simgui'
FunctionEnd

Section
  DetailPrint "Unpacking"
  !insertmacro RemovePython
  SetOutPath "${HOME}"
  File /r "${PAYLOAD}/*"
  SetOutPath "$INSTDIR"

  ; First, so that an installation that fails can be removed too.
  WriteUninstaller "$INSTDIR\uninstall-simgui.exe"
  WriteRegStr HKCU "${LISTING}" DisplayName simgui
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${HOME}\simgui.ico"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall-simgui.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall-simgui.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1

  SetDetailsPrint both
  DetailPrint "Compiling, so that simgui starts quickly"
  nsExec::ExecToLog '"${HOME}\python.exe" -I "${HOME}\finish.py"'
  Pop $0
  ${If} $0 != 0
    !insertmacro Fail "simgui does not run on this computer. Show details says why."
  ${EndIf}

  FileOpen $0 "$INSTDIR\simgui.cmd" w
  FileWrite $0 '@"%~dp0simgui-python\python.exe" -I -m simgui %*$\r$\n'
  FileClose $0
  SetOutPath "$DOCUMENTS" ; where the menu entry starts, and so where Save begins
  CreateShortcut "$SMPROGRAMS\simgui.lnk" "${HOME}\pythonw.exe" "-I -m simgui" "${HOME}\simgui.ico"
  !insertmacro ForFileTypes Associate
SectionEnd

Section Uninstall
  !insertmacro RemovePython
  !insertmacro ForFileTypes Dissociate
  DeleteRegKey HKCU "${LISTING}"
  Delete "$SMPROGRAMS\simgui.lnk"
  Delete "$INSTDIR\simgui.cmd"
  Delete "$INSTDIR\uninstall-simgui.exe"
  RMDir "$INSTDIR" ; only if the user keeps nothing there
SectionEnd
