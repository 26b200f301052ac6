; Steps that Tauri's Windows installer takes on top of its own.

; The engine may be running, and a running program can be renamed but neither replaced nor deleted.
!macro SET_ASIDE PROGRAM
  Delete "$INSTDIR\${PROGRAM}"
  ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
    GetTempFileName $0 "$INSTDIR"
    Delete $0
    Rename "$INSTDIR\${PROGRAM}" "$0.old"
  ${EndIf}
!macroend

!macro CLEAR_PROGRAMS
  Push $0
  Delete "$INSTDIR\*.old"
  !insertmacro SET_ASIDE "taffrail.exe"
  !insertmacro SET_ASIDE "taffrail-hook.exe"
  Pop $0
!macroend

!macro NSIS_HOOK_PREINSTALL
  ; Tauri's default is Taffrail's data folder.
  ${If} $INSTDIR == "$LOCALAPPDATA\Taffrail"
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Taffrail"
    SetOutPath $INSTDIR
  ${EndIf}
  !insertmacro CLEAR_PROGRAMS
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro CLEAR_PROGRAMS
!macroend
