-- Begins the eventlog anew, as when a tool connects to a running program: earlier labels are lost.
module Late (restartLog) where

import Foreign

foreign import ccall unsafe "endEventLogging" endLog :: IO ()
foreign import ccall unsafe "startEventLogging" startLog :: Ptr () -> IO Bool
foreign import ccall "&FileEventLogWriter" fileWriter :: Ptr ()

restartLog :: IO ()
restartLog = do
  endLog
  started <- startLog fileWriter
  putStrLn ("log begun late: " ++ show started)
